// A button that sends the chosen file to the kernel in pieces.

// Go on without an answer after this long: the kernel may be gone, and anywidget drops all
// messages to a widget whose script took over two seconds to load.
const PATIENCE_MS = 2000;

function isMoreWanted(model) {
  return new Promise(resolve => {
    const settle = wanted => {
      model.off("msg:custom", hear);
      resolve(wanted);
    };
    const hear = answer => settle(answer.wanted);
    model.on("msg:custom", hear);
    setTimeout(settle, PATIENCE_MS, true);
  });
}

async function send(model, file) {
  const { name, size } = file;
  let start = 0;
  try {
    do {
      const piece = await file.slice(start, start + model.get("piece")).arrayBuffer();
      model.send({ name, size, start }, undefined, [piece]);
      start += model.get("piece");
    } while (start < size && await isMoreWanted(model));
  } catch (error) {
    model.send({ name, size, start, error: error.message });
  }
}

function render({ model, el }) {
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const chooser = create("input", { type: "file", hidden: true, accept: model.get("accept") });
  const button = create("button", { className: "jupyter-button", textContent: "Upload…" });
  button.setAttribute("aria-label", model.get("label"));
  button.onclick = () => chooser.click();
  chooser.onchange = async () => {
    button.disabled = true;
    if (chooser.files.length) await send(model, chooser.files[0]);
    button.disabled = false;
    chooser.value = ""; // or the same file could not be chosen twice
  };
  el.append(button, chooser);
}

export default { render };
