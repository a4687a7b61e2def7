// Sends the chosen file through the hidden text box, and waits for the kernel's answer to each piece.
async (chooser, pieceSize) => {
  const [file] = chooser.files;
  if (!file) return;
  const upload = chooser.closest(".rra-upload");
  const button = upload.querySelector("button");
  const pipe = upload.querySelector("input[type=text]");
  const encoded = piece => new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(piece.size ? reader.result.split(",").pop() : "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(piece);
  });
  const answerTo = async message => {
    pipe.value = JSON.stringify({ name: file.name, size: file.size, ...message });
    pipe.dispatchEvent(new Event("change", { bubbles: true }));
    while (pipe.value.startsWith("{")) await new Promise(wake => setTimeout(wake, 10));
    return pipe.value;
  };

  button.disabled = true;
  try {
    for (let start = 0, answer = "next"; answer === "next"; start += pieceSize) {
      button.textContent = `${Math.floor(100 * start / (file.size || 1))}% sent`;
      answer = await answerTo({ start, data: await encoded(file.slice(start, start + pieceSize)) });
    }
  } catch (error) {
    await answerTo({ error: error.message });
  }
  button.textContent = "Upload…";
  button.disabled = false;
  chooser.value = ""; // or the same file could not be chosen twice
}
