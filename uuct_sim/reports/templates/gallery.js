"use strict";
const cards = [...document.querySelectorAll(".card")];
const filters = document.querySelector(".filters");

function applyFilters() {
  const chosen = new FormData(filters);
  const words = chosen.get("words").trim().toLowerCase();
  for (const card of cards) {
    const attributes = JSON.parse(card.dataset.attributes);
    card.hidden = !(
      chosen.getAll("attribute").every((code) => attributes.includes(code)) &&
      ["", card.dataset.split].includes(chosen.get("split")) &&
      card.querySelector("h3").textContent.toLowerCase().includes(words)
    );
    if (card.hidden) card.querySelector("video").pause();
  }
  const shown = cards.filter((card) => !card.hidden).length;
  document.getElementById("shown").value = shown;
  document.getElementById("nothing").hidden = shown > 0;
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("reset", () => setTimeout(applyFilters)); // the fields clear after the event
filters.addEventListener("submit", (event) => event.preventDefault());

// Frames count from 0 here. A video holds every step-th frame, and each of those is a "picture".
function connectTimeline(card) {
  const video = card.querySelector("video");
  const slider = card.querySelector(".timeline input");
  const [frames, fps, step] = ["frames", "fps", "step"].map((name) => Number(card.dataset[name]));
  const lastPicture = Math.floor((frames - 1) / step);

  function show(picture) {
    slider.value = card.querySelector(".now").textContent = Math.min(picture, lastPicture) * step + 1;
  }

  function seek(picture) {
    video.preload = "auto";
    // The middle of its time on screen, so that rounding cannot give the picture before.
    video.currentTime = ((Math.min(picture, lastPicture) + 0.5) * step) / fps;
    show(picture);
  }

  slider.addEventListener("input", () => {
    const frame = slider.value - 1;
    const forwards = frame >= card.querySelector(".now").textContent - 1;
    seek((forwards ? Math.ceil : Math.floor)(frame / step)); // so that an arrow key always moves
  });
  for (const button of card.querySelectorAll("button[data-frame]")) {
    button.addEventListener("click", () => seek(Math.ceil(button.dataset.frame / step)));
  }
  video.addEventListener("timeupdate", () => show(Math.floor((video.currentTime * fps) / step)));
}

cards.forEach(connectTimeline);
