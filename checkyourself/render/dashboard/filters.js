"use strict";

function applyFilters(form) {
  const card = form.closest(".card");
  const items = [...card.querySelectorAll(".items > li, .map tbody > tr")];
  const { text, ...wanted } = Object.fromEntries(new FormData(form));
  const words = text.toLowerCase().split(/\s+/);
  for (const item of items) {
    const content = item.textContent.toLowerCase();
    item.hidden =
      Object.entries(wanted).some(([key, value]) => value && item.dataset[key] !== value) ||
      !words.every((word) => content.includes(word));
  }
  for (const table of card.querySelectorAll(".map")) {
    table.hidden = !table.querySelector("tbody > tr:not([hidden])");
  }
  const shown = items.filter((item) => !item.hidden).length;
  card.querySelector("[role=status]").textContent = `Showing ${shown} of ${items.length}`;
}

for (const form of document.forms) {
  for (const part of [form, ...form.querySelectorAll("[hidden]")]) part.hidden = false;
  form.addEventListener("input", () => applyFilters(form));
  form.addEventListener("change", () => applyFilters(form));
  form.addEventListener("submit", (event) => event.preventDefault());
  applyFilters(form);
}
