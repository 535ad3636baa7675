"use strict";
// Everything on the page can be read without this script. It adds the theme, the filters and copying.
const root = document.documentElement;
const filters = document.getElementById("filters");
const cards = [...document.querySelectorAll(".conflict")];
const asked = new URLSearchParams(location.search);

root.classList.add("scripted");
if (asked.has("theme")) root.dataset.theme = asked.get("theme");

function filter() {
  const wanted = Object.fromEntries(new FormData(filters));
  const path = wanted.path.trim().toLowerCase();
  for (const card of cards) {
    card.hidden = !(
      (!wanted.status || card.dataset.status === wanted.status) &&
      (!wanted.class || card.dataset.class === wanted.class) &&
      (!wanted.owner || JSON.parse(card.dataset.owners).includes(wanted.owner)) &&
      card.querySelector(".path").textContent.toLowerCase().includes(path)
    );
  }
  const shown = cards.filter((card) => !card.hidden).length;
  document.getElementById("showing").textContent = `${shown} of ${cards.length}`;
}

// A link must reach its target even if that is folded or filtered away.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  const card = target?.closest(".conflict");
  if (!card) return;
  if (card.hidden) {
    filters.reset();
    filter();
  }
  card.open = target.open = true;
  target.scrollIntoView();
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
}

function fold() {
  const shown = cards.filter((card) => !card.hidden);
  const open = shown.some((card) => !card.open);
  for (const card of shown) card.open = open;
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected"; // the browser withholds the clipboard; the keyboard can still copy
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", ({ target }) => {
  const anchor = target.closest("a[href^='#']");
  if (target.id === "theme") switchTheme();
  else if (target.id === "fold") fold();
  else if (target.matches(".copy")) copy(target);
  else if (anchor?.dataset.class) {
    filters.reset();
    filters.elements.class.value = anchor.dataset.class;
    filter();
  } else if (anchor) reveal(anchor.hash);
});

if (filters) {
  for (const field of filters.elements) if (asked.has(field.name)) field.value = asked.get(field.name);
  filters.addEventListener("input", filter);
  filters.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", () => reveal(location.hash));
  filter();
  reveal(location.hash);
}
