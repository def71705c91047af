for (const slider of document.querySelectorAll(".slider")) {
  const pictures = slider.parentElement.querySelectorAll(".visits img");
  const layers = slider.querySelectorAll("img");
  const range = slider.querySelector("input");
  const show = () => {
    slider.querySelectorAll("select").forEach((choice, side) => {
      layers[side].src = pictures[choice.selectedIndex].src;
    });
    slider.style.setProperty("--at", range.value + "%");
  };
  slider.addEventListener("input", show);
  slider.hidden = false;
  show();
}
