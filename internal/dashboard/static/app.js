// Conveniences only: every page and form works without this file.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target && !event.defaultPrevented) handle(target, event);
  });
}

async function load(url, options) {
  const response = await fetch(url, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

on("click", "[data-copy]", async (button) => {
  const code = button.previousElementSibling;
  // A page on plain http has no clipboard, so the text is selected for the keyboard.
  if (!navigator.clipboard) return getSelection().selectAllChildren(code);
  await navigator.clipboard.writeText(code.textContent);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
});

on("submit", "[data-confirm]", (form, event) => {
  event.preventDefault();
  const dialog = document.querySelector("#confirm");
  dialog.querySelector("p").textContent = form.dataset.confirm;
  dialog.querySelector("[value=yes]").textContent = event.submitter.textContent;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && form.submit();
  dialog.showModal();
});

// A filter applies in place, so that someone on the keyboard can go on to the next choice.
on("change", "[data-filter] select", async ({ form, id }) => {
  const url = "?" + new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", url);
  const fresh = (await load(url).catch(() => null))?.getElementById("main");
  if (!fresh) return location.reload();
  if (location.search.slice(1) !== url.slice(1)) return;
  document.getElementById("main").replaceWith(fresh);
  document.getElementById(id)?.focus();
});

on("input", "[data-search]", (input) => {
  for (const item of all(input.dataset.search)) item.hidden = !item.textContent.toLowerCase().includes(input.value.toLowerCase());
});

for (const menu of all("[data-menu]")) {
  document.addEventListener("click", (event) => menu.contains(event.target) || (menu.open = false));
  document.addEventListener("keydown", (event) => event.key === "Escape" && (menu.open = false));
}

// A field with data-when="scheme a b" applies while the field named scheme is a or b.
function hideWhatDoesNotApply() {
  for (const field of all("[data-when]")) {
    const [name, ...values] = field.dataset.when.split(" ");
    field.hidden = !values.includes(field.closest("form").elements[name].value);
  }
}
on("change", "form select", hideWhatDoesNotApply);

// redraw posts a form and puts the server's answer in its place, which keeps the scroll position.
async function redraw(form, button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const body = new URLSearchParams(new FormData(form, button));
  const page = await load(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
  const fresh = page?.getElementById(form.id);
  // The session has ended or the server has failed, and the whole page can say which.
  if (!fresh) return form.submit();

  const focused = document.activeElement.id;
  form.replaceWith(fresh);
  hideWhatDoesNotApply();
  const rows = all(".row", fresh);
  const added = button?.name === "add" && rows.findLast((row) => row.lastElementChild.value.replace(/\[\d+]$/, "") === button.value);
  const next = (added && added.querySelector("input")) || fresh.querySelector("[aria-invalid]") || document.getElementById(focused);
  next?.focus();
  fresh.querySelector("[data-result], [role=alert]")?.scrollIntoView({ block: "nearest" });
}

on("change", "[data-redraw]", (select) => redraw(select.form));
on("submit", "[data-redraws]", (form, event) => {
  if (event.submitter.value === "save" || event.submitter.hasAttribute("formaction")) return;
  event.preventDefault();
  redraw(form, event.submitter);
});

// A second click on a slow button would make a second endpoint, or rotate twice.
on("submit", "form[method=post]", (form, event) => {
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
addEventListener("pageshow", () => all("[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// The parts marked data-live follow the server, except while someone is using them.
async function refresh() {
  const inUse = (part) =>
    part.querySelector(":focus-visible, :active, details[open], [aria-busy]") ||
    document.querySelector("dialog[open]") ||
    (!getSelection().isCollapsed && part.contains(getSelection().anchorNode));
  if (!document.hidden && document.querySelector("[data-live]")) {
    const [url, parts] = [location.href, all("[data-live]")];
    const page = await load(url).catch(() => null);
    for (const part of parts) {
      const fresh = page?.getElementById(part.id);
      if (fresh && !fresh.isEqualNode(part) && !inUse(part)) part.replaceWith(fresh);
    }
  }
  setTimeout(refresh, 2000);
}
setTimeout(refresh, 2000);

hideWhatDoesNotApply();
document.querySelector("[aria-invalid], .alone input:not([type=hidden])")?.focus();
// On a phone the navigation is one row that scrolls.
const here = document.querySelector("nav [aria-current]");
here?.parentElement.scrollTo({ left: here.offsetLeft - (innerWidth - here.offsetWidth) / 2 });
document.querySelector("[data-continue]")?.requestSubmit();
