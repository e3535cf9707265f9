// Plays the stream on a canvas. An <img> would not tell when it stops, and is a frame late.

const silenceMs = 10_000; // The server repeats even a still picture far more often.

/** Yields each part's JPEG and timestamp. */
async function* readParts(body) {
  const reader = body.getReader();
  let chunk = new Uint8Array();
  async function take(most) {
    while (chunk.length === 0) {
      chunk = (await reader.read()).value;
      if (!chunk) throw new Error("The stream has ended.");
    }
    const taken = chunk.subarray(0, most);
    chunk = chunk.subarray(most);
    return taken;
  }

  for (;;) {
    let head = "";
    while (!head.endsWith("\r\n\r\n")) head += String.fromCharCode(...(await take(1)));
    const pieces = [];
    for (let left = Number(head.match(/Content-Length: (\d+)/)[1]); left > 0; ) {
      pieces.push(await take(left));
      left -= pieces.at(-1).length;
    }
    yield { pieces, timestamp: head.match(/X-Timestamp: (\S+)/)[1] };
  }
}

export class Picture {
  /** Why the server last turned the page away, if it did. */
  refusal = "";
  /** When the last new frame came, by performance.now(). */
  lastFrameTime = -Infinity;

  #canvas;
  #timestamp;
  #waiting = null;
  #isDrawing = false;

  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** Plays until the connection fails or the page is hidden. */
  async play(url) {
    const connection = new AbortController();
    const end = () => connection.abort();
    let watchdog = setTimeout(end, silenceMs);
    document.addEventListener("visibilitychange", end, { signal: connection.signal });
    try {
      const headers = { Accept: "application/octet-stream" };
      const response = await fetch(url, { headers, signal: connection.signal });
      this.refusal = response.status === 503 ? await response.text() : "";
      if (!response.ok) return;
      for await (const part of readParts(response.body)) {
        clearTimeout(watchdog);
        watchdog = setTimeout(end, silenceMs);
        if (part.timestamp !== this.#timestamp) this.#show(part);
      }
    } finally {
      end();
    }
  }

  /** Only the newest frame waits for the decoder, so a slow machine skips and stays live. */
  async #show({ pieces, timestamp }) {
    this.#timestamp = timestamp;
    this.lastFrameTime = performance.now();
    this.#waiting = pieces;
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    while (this.#waiting) {
      const jpeg = new Blob(this.#waiting, { type: "image/jpeg" });
      this.#waiting = null;
      await createImageBitmap(jpeg).then((bitmap) => this.#draw(bitmap), console.warn);
    }
    this.#isDrawing = false;
  }

  #draw(bitmap) {
    const canvas = this.#canvas;
    if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
    if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    bitmap.close();
  }
}
