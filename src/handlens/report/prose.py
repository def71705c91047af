"""The sentences of a report that depend on its figures."""

from collections.abc import Sequence

import numpy as np

import handlens
from handlens.evaluation.outcome import Outcome
from handlens.extraction.steps import Step
from handlens.model.score import CurvePoint
from handlens.support.words import counted, percent

_DESCRIPTORS = {
    "colour_moments": "colour moments",
    "colour_histogram": "colour histograms",
    "glcm_statistics": "grey-level co-occurrence statistics",
    "lbp_histogram": "local binary patterns",
    "haar_statistics": "Haar wavelet statistics",
    "gabor_statistics": "Gabor filter statistics",
    "region_shape": "region shape",
    "contour_shape": "contour shape",
    "hu_moments": "Hu moments",
    "hog_blocks": "histograms of oriented gradients",
    "spot_sizes": "the distribution of lesion sizes",
    "dinov2_embedding": "a frozen DINOv2-small embedding",
    "dinov2_class": "the class token of a frozen DINOv2-small",
    "dinov2_zones": "its patch tokens pooled by zone",
    "packed_pixels": "the pixels themselves",
    "face_pixels": "its pixels and Gabor magnitudes at its own resolution",
    "gabor_magnitudes": "Gabor magnitudes",
    "view_cues": "skin counts, grey means and the outline of the teeth",
}
_HEADS = {
    "linear": "Standardised features entered a class-balanced ridge classifier, whose penalty, "
    "feature-family weights and calibration were chosen by leaving out one group of training "
    "images at a time. Differences between training images and relit or recompressed versions of "
    "them entered as rows with a target of zero, unless that cost accuracy.",
    "svm": "Scaled features entered a support vector machine, tuned on four inner folds.",
    "knn": "Scaled features entered a nearest-neighbour vote, tuned on four inner folds.",
    "tree": "The features entered a decision tree, tuned on four inner folds.",
    "vote": "An SVM, a nearest-neighbour classifier and a decision tree voted on the features.",
    "cnn": "The pixels entered a network of three convolutions, trained on four fifths of the "
    "training images and calibrated on the rest.",
    "rules": "The rule tree of Riri et al. (2020) decided, with its thresholds refitted.",
    "pca-lda": "Principal components entered a linear discriminant.",
    "pca-svm": "Principal components entered a support vector machine, tuned on four inner folds.",
    "pca-knn": "Principal components entered a nearest-neighbour vote.",
    "hmm": "Each was reduced by LDA inside PCA, the two were fused by CCA, and a left-to-right HMM "
    "for each person scored the result.",
    "faces": "Training faces were degraded to each probe's resolution, and matched by whitened "
    "cosine and by a subspace for each person.",
    "xgboost": "The features entered gradient-boosted trees (XGBoost), calibrated on four inner "
    "folds.",
}


def more_photos(curve: Sequence[CurvePoint]) -> str:
    """Answer "would more photos help?" from the last step of the learning curve."""
    if not curve:
        return "Train with --report to measure this; the model then keeps the curve."
    if len(curve) < 2:
        return "Yes. There are too few photos even to draw a learning curve."
    before, now = curve[-2:]
    change = (
        f"Going from {before.photos:,} to {now.photos:,} training photos took the accuracy from "
        f"{percent(before.accuracy)} to {percent(now.accuracy)}."
    )
    gain = now.accuracy - before.accuracy
    if now.accuracy >= 0.99:
        return f"Hardly: there is little left to gain. {change}"
    if gain >= 0.01:
        return f"Probably yes. {change} Each further doubling usually gains somewhat less."
    return (
        f"Probably not much. {change} Check the labels, and whether the photos show the difference."
    )


def method_paragraph(outcome: Outcome) -> str:
    score, recipe = outcome.score, outcome.model.recipe
    parts = list(
        dict.fromkeys(
            _DESCRIPTORS[step.descriptor] for step in recipe.steps if recipe.weights[step.family]
        )
    )
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
    named = any(sample.group for sample in outcome.data.samples)
    kept = "Duplicates, edited copies and repeated shots" + (
        " and images of the same group" if named else ""
    )
    if np.ptp(outcome.folds):
        design = (
            f"Performance was estimated by stratified {score.method}, with all fitting and tuning "
            f"repeated inside each fold. {kept} were kept in the same fold."
        )
    else:
        design = f"Performance was measured on {score.method}."
        if outcome.independent and outcome.seen:
            design += (
                f" We excluded {counted(len(outcome.seen), 'image')} related to training images."
            )
    area = "" if score.roc_auc is None else f", macro ROC-AUC {score.roc_auc:.3f}"
    return (
        f"Images were classified into {len(score.classes)} classes with handlens "
        f"{handlens.__version__} (recipe '{recipe.name}'). {_preparation(recipe.steps[0])} and "
        f"described by {listed}. {_HEADS[recipe.head]} {design} On {counted(score.n, 'image')} in "
        f"{counted(score.groups, 'independent group')}, accuracy was {percent(score.accuracy)} "
        f"(95% interval {percent(score.interval[0])} to {percent(score.interval[1])}; Wilson's "
        "method with a design effect for groups), balanced accuracy "
        f"{percent(score.balanced_accuracy)}, Cohen's kappa {score.kappa:.3f}{area}."
    )


def _preparation(step: Step) -> str:
    if step.subject == "leaf":
        return "Each leaf, with its lesions, was segmented, levelled, scaled to a common width"
    if step.subject == "kernel":
        return "Each kernel was segmented, aligned on its long axis, set on a blank background"
    if step.subject.startswith("face"):
        return "Each face was cropped, turned grey"
    if step.subject == "record":
        return (
            "Each image, and varied copies of those for training, was seen whole and at its centre"
        )
    if step.view.fit == "within":
        return f"Each image was shrunk to at most {step.view.side} pixels"
    if step.region == "azim-lesion":
        return "Lesions were segmented by the fixed HSV thresholds of Azim et al. (2021)"
    if step.view.fit == "full":
        return "Each kernel was segmented from its background at full resolution"
    return f"Each whole image was resized to {step.view.side} x {step.view.side} pixels"
