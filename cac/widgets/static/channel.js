// Requests to the kernel, and the binary parts of their replies.

const DECODERS = {
  bytes: (bytes) => bytes,
  floats: (bytes) => new Float32Array(bytes),
  jpeg: (bytes) => createImageBitmap(new Blob([bytes], { type: "image/jpeg" })),
  rgba: (bytes, { width }) => createImageBitmap(new ImageData(new Uint8ClampedArray(bytes), width)),
};

async function unpack(value, buffers) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return Promise.all(value.map((item) => unpack(item, buffers)));
  if ("span" in value) {
    const { buffer, byteOffset } = buffers[0] ?? new Uint8Array();
    return DECODERS[value.kind](buffer.slice(...value.span.map((at) => byteOffset + at)), value);
  }
  const items = await unpack(Object.values(value), buffers);
  return Object.fromEntries(Object.keys(value).map((key, i) => [key, items[i]]));
}

export class Channel {
  #model;
  #waiting = new Map();
  // Replies reach every view of a widget, so each view marks its own requests.
  #mark = Math.random().toString(36).slice(2);
  #count = 0;
  #loud = new Set();
  closed = false;

  constructor(model, onBusy, onClose, onWarning) {
    this.#model = model;
    Object.assign(this, { onBusy, onClose, onWarning });
    model.on("msg:custom", (reply, buffers) => this.#waiting.get(reply.id)?.(reply, buffers));
    // A kernel that restarts or dies takes the tool with it, and answers nothing that was asked.
    const close = () => this.#close();
    model.on("comm:close", close);
    const kernel = model.widget_manager?.kernel;
    kernel?.disposed?.connect(close);
    kernel?.statusChanged?.connect((_, status) => /restarting|terminating|dead/.test(status) && close());
  }

  #close() {
    this.closed = true;
    this.#waiting.clear();
    this.onBusy(false);
    this.onClose();
  }

  /**
   * Resolves to the result. `onReply` is called as soon as the kernel is free, before decoding.
   * Nobody is waiting for a `quiet` request, so it does not make the tool busy.
   */
  request(name, args = {}, { content, onReply, quiet } = {}) {
    const id = `${this.#mark}-${this.#count++}`;
    return new Promise((resolve, reject) => {
      if (this.closed) return;
      this.#waiting.set(id, (reply, buffers) => {
        this.#waiting.delete(id);
        onReply?.();
        for (const text of reply.warnings ?? []) this.onWarning(text);
        if ("error" in reply) reject(new Error(reply.error));
        else resolve(unpack(reply.result, buffers));
        if (this.#loud.delete(id)) this.onBusy(this.#loud.size > 0);
      });
      if (!quiet) (this.#loud.add(id), this.onBusy(true));
      this.#model.send({ id, name, arguments: args }, undefined, content ? [content] : []);
    });
  }

  /**
   * A function of (args, tag) that asks for a view, and hands both on to `draw` with the result.
   * While `lanes` requests are under way, only the newest waits.
   */
  latest(name, draw, fail, lanes) {
    let underWay = 0;
    let newest = null;
    let sent = 0;
    let drawn = 0;
    const sendNewest = () => {
      if (!newest || underWay === lanes) return;
      underWay++;
      const [[args, tag], turn] = [newest, ++sent];
      newest = null;
      this.request(name, args, { onReply: () => (underWay--, sendNewest()) })
        .then((result) => {
          if (turn < drawn) return; // a later reply was quicker
          drawn = turn;
          draw(result, args, tag);
        })
        .catch((error) => turn === sent && fail(error, tag));
    };
    return (args = {}, tag = null) => {
      newest = [args, tag];
      sendNewest();
    };
  }
}
