// What ipywidgets leaves undone in the page: keys, roles for screen readers, loads and returns.

const NO_KERNEL = "jupyter-widgets-disconnected";
const ROLES = { ".rra-status, .rra-jobs": "status", ".rra-notices": "alert" };

function describe(app) {
  const each = (selector, change) => app.querySelectorAll(selector).forEach(change);
  for (const [selector, role] of Object.entries(ROLES)) each(selector, own => own.role = role);
  each(".widget-toggle-buttons", own => {
    own.role = "group";
    own.ariaLabel = own.querySelector("label").textContent;
  });
  each(".widget-toggle-button", own => own.ariaPressed = own.matches(".mod-active"));
  each(".rra-fold", own => own.ariaExpanded = own.matches(".rra-unfolded"));
  each(".rra-symbol", own => own.ariaLabel = own.title);
  each(".widget-colorpicker", own => {
    for (const input of own.querySelectorAll("input")) {
      input.ariaLabel = own.querySelector("label").textContent;
    }
  });
  each(".rra-results", own => own.tabIndex = 0); // so that the keys can scroll it
}

function onKey(key) {
  // A menu acts on the first entry that it lands on, so the arrows open it.
  if (key.target.matches(".rra-menu select") && /^Arrow/.test(key.key) && key.target.showPicker) {
    key.preventDefault();
    key.target.showPicker();
  }
  // In JupyterLab a letter typed in a list is a shortcut: x would cut the cell.
  const shortcut = key.ctrlKey || key.metaKey || (key.shiftKey && key.key === "Enter");
  if (!shortcut) key.stopPropagation();
}

function hook(app, model) {
  describe(app);
  const changes = { subtree: true, childList: true, attributeFilter: ["class", "title"] };
  new MutationObserver(() => describe(app)).observe(app, changes);
  app.addEventListener("keydown", onKey);
  // ipywidgets marks a widget when its kernel restarts, but not when it is shut down.
  model.widget_manager?.kernel?.disposed?.connect(() => app.classList.add(NO_KERNEL));
  // Files are edited while the user is elsewhere.
  app.addEventListener("pointerenter", () => {
    if (!app.classList.contains(NO_KERNEL)) model.send("returned");
  });
}

function render({ model, el }) {
  // A widget is rendered before it is put in its place.
  const waiting = setInterval(() => {
    const app = el.closest(".rra");
    if (!app) return;
    clearInterval(waiting);
    hook(app, model);
  }, 20);
  return () => clearInterval(waiting);
}

export default { initialize: ({ model }) => model.send("loaded"), render };
