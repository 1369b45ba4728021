// The front end of PhotoPicker.

import { button, dropdown, panel } from "./controls.js";
import { box, html } from "./dom.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

const UPLOAD_PIECE = 2 ** 21;

function photoSlot(shell, side) {
  const stage = new Stage({ height: 260, margin: 0 });
  const list = dropdown("Photo", (name) => shell.act("choose", { side, name }));
  const upload = async (file) => {
    if (!file) return;
    for (let offset = 0; offset < file.size; offset += UPLOAD_PIECE) {
      slot.note(`uploading: ${Math.round((100 * offset) / file.size)}%`);
      const piece = await file.slice(offset, offset + UPLOAD_PIECE).arrayBuffer();
      await shell.act("upload", { side, offset }, piece);
    }
    await shell.act("finish_upload", { side, name: file.name });
    chooser.value = "";
  };
  const chooser = html("input", {
    type: "file", accept: "image/*,.heic,.heif", hidden: "", onchange: () => upload(chooser.files[0]),
  });
  const controls = box("group", list, button({ symbol: "upload", text: "Upload" }, () => chooser.click()), chooser);
  const slot = panel(["First photo", "Second photo"][side], stage.element, controls);
  for (const kind of ["dragover", "drop"]) {
    slot.addEventListener(kind, (event) => {
      event.preventDefault();
      event.stopPropagation();
      if (kind === "drop") upload(event.dataTransfer.files[0]);
    });
  }
  const ask = shell.view("photo", ({ picture, size }) => (stage.show(picture), slot.note(size.join(" × "))));
  shell.watch(({ names, chosen }) => (list.show(chosen[side], names), chosen[side] && ask({ side })));
  return slot;
}

function render(context) {
  const shell = new Shell(context, "picker");
  shell.body.append(box("halves", photoSlot(shell, 0), photoSlot(shell, 1)));
  shell.hint("Choose two photos, or drop your own here: they are copied into the folder.");
}

export default { render };
