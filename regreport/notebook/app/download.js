// A file that the kernel has sent. It downloads once by itself, and not again after a reload.

function download(model) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([model.get("content")]));
  link.download = model.get("name");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function initialize({ model }) {
  if (model.get("delivered")) return;
  download(model);
  model.set("delivered", true);
  model.save_changes();
}

// For a browser that blocks a download which no click has started.
function render({ model, el }) {
  const button = document.createElement("button");
  button.className = "jupyter-button";
  button.textContent = "Download again";
  button.onclick = () => download(model);
  el.append(button);
}

export default { initialize, render };
