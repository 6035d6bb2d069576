// A double click sends a form once. Twice would found two lots, or spend an invitation and then
// lose the page that shows its key.

const DOUBLE_CLICK_MS = 1500;
const sentAt = new WeakMap();

document.addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt.get(event.target) < DOUBLE_CLICK_MS) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});
