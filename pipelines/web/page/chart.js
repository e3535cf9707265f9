// A chart of the last minute, with a line and a reading for each series.

const spanMs = 60_000;
const longestStepMs = 5000; // A longer one is drawn as a gap.

export const format = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 3 }).format;

/** The least of 1, 2, 5, 10, 20 and so on that holds the value. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((step) => step * power >= value);
}

function add(parent, tag, className = "") {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  element.setAttribute("class", className);
  return element;
}

class Series {
  points = [];

  constructor(card, label, ink) {
    this.legend = add(card.querySelector("ul"), "li", ink);
    this.reading = add(this.legend, "b");
    this.legend.append(` ${label}`);
    this.area = add(card.querySelector("svg"), "path", `area ${ink}`);
    this.line = add(card.querySelector("svg"), "path", `line ${ink}`);
  }

  record(now, value) {
    this.points = this.points.filter((point) => now - point.time <= spanMs);
    if (Number.isFinite(value)) this.points.push({ time: now, value });
    this.reading.textContent = Number.isFinite(value) ? format(value) : "–";
    this.legend.hidden = this.points.length === 0;
  }

  draw(now, top) {
    const runs = [];
    this.points.forEach(({ time, value }, i) => {
      if (i === 0 || time - this.points[i - 1].time > longestStepMs) runs.push([]);
      runs.at(-1).push([100 - (100 * (now - time)) / spanMs, 100 - (100 * value) / top]);
    });
    const line = (run) => `M${run.join("L")}`;
    this.line.setAttribute("d", runs.map(line).join(""));
    this.area.setAttribute("d", runs.map((run) => `${line(run)}V100H${run[0][0]}Z`).join(""));
  }
}

export class Chart {
  constructor(title, unit, labels) {
    this.card = document.querySelector("#chart").content.firstElementChild.cloneNode(true);
    this.card.id = title.toLowerCase();
    const heading = this.card.querySelector("h2");
    heading.append(`${title} `);
    add(heading, "small").append(unit);
    this.series = labels.map((label, i) => new Series(this.card, label, ["first", "second"][i]));
    document.querySelector("#charts").append(this.card);
  }

  /** Takes a value for each series. A chart stays hidden until one is a number. */
  record(...values) {
    const now = Date.now();
    this.series.forEach((series, i) => series.record(now, values[i]));
    const all = this.series.flatMap((series) => series.points.map((point) => point.value));
    const top = roundUp(Math.max(1, ...all));
    for (const series of this.series) series.draw(now, top);
    this.card.querySelector(".top").textContent = format(top);
    if (all.length > 0) this.card.hidden = false;
  }
}
