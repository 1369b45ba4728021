// The front end of Player.

import { timeline, toggle } from "./controls.js";
import { box, ringsPath } from "./dom.js";
import { Flipbook } from "./flipbook.js";
import { Shell } from "./shell.js";
import { Stage } from "./stage.js";

function render(context) {
  const shell = new Shell(context, "player");
  const stage = new Stage({ height: 380, margin: 0 });
  const outline = stage.add("path.outline");
  const flipbook = new Flipbook(shell, ({ picture, outlines, size }) => {
    stage.show(picture, size);
    shell.status.textContent = size.join(" × ");
    outline.setAttribute("d", outlined.input.checked ? ringsPath(outlines) : "");
  }, [stage]);
  const update = () => flipbook.show(time.scrub.value);
  const time = timeline("t", { value: 0.5 }, (t) => flipbook.show(t, {}, true));
  const outlined = toggle("Outline", false, update);
  shell.body.append(stage.element, box("row", time, outlined));
  shell.bind(time.keys, { ArrowLeft: time.keys[","], ArrowRight: time.keys["."] });
  shell.hint("Space plays, and the arrow keys step. Scroll to zoom.");
  shell.watch(({ subject }, previous) => {
    if (subject !== previous.subject) shell.status.textContent = "";
    update();
  });
}

export default { render };
