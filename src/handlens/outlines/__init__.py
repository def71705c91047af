"""The pixel head: outlines of a subject and of its damage, learnt from masks or strokes."""
