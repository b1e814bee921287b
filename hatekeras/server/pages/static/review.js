// Adds keys and marks to the review pages, which also work without this script.

const cards = [...document.querySelectorAll("article.card")];
const isQueue = !document.querySelector("[role=search]");

// A verdict reloads the page, so the focus goes to the comment that is next.
const start = document.getElementById(location.hash.slice(1)) ?? (isQueue ? cards[0] : null);
start?.focus({preventScroll: true});

document.addEventListener("keydown", (event) => {
  // A key that is held down must not decide one comment after another.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select, textarea")) return;
  const key = event.key.toLowerCase();
  const card = event.target.closest("article.card");
  const keyed = [...card?.querySelectorAll("[aria-keyshortcuts]") ?? []];
  if (key === "j" || key === "k") {
    const next = cards[card ? cards.indexOf(card) + (key === "j" ? 1 : -1) : 0];
    next?.focus({preventScroll: true});
    next?.scrollIntoView();
  } else if (key === "u") {
    document.getElementById("undo")?.click();
  } else {
    const control = keyed.find((each) => each.getAttribute("aria-keyshortcuts") === key);
    // A button that is folded away cannot be pressed by accident.
    if (control?.matches("summary") || !control?.closest("details:not([open])")) control?.click();
  }
});

// A double tap sends one verdict.
document.addEventListener("submit", (event) => {
  if (event.target.ariaBusy) return event.preventDefault();
  event.target.ariaBusy = "true";
  setTimeout(() => event.target.removeAttribute("aria-busy"), 3000);
});

// The marks are asked for one comment at a time, as each comes near the screen.
let marking = Promise.resolve();
const nearScreen = new IntersectionObserver((entries) => {
  for (const {target} of entries.filter((entry) => entry.isIntersecting)) {
    nearScreen.unobserve(target);
    // If that fails, the text stays as it is.
    marking = marking.then(() => mark(target)).catch(() => {});
  }
}, {rootMargin: "100% 0px"});
document.querySelectorAll("[data-unmarked]").forEach((each) => nearScreen.observe(each));

async function mark(holder) {
  const form = document.querySelector("footer form");
  const body = new URLSearchParams({token: form.elements.token.value, number: holder.dataset.unmarked});
  const response = await fetch(new URL("marks", form.action), {method: "POST", body, redirect: "error"});
  // The server's template has escaped the text.
  if (response.ok) holder.innerHTML = await response.text();
}
