// Reads the server's metrics, and turns their totals into rates.

const windowSeconds = 2;

/** Gives the values by their names without "gpujpeg_", and the stream's name as `name`. */
export async function fetchMetrics(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  if (!response.ok) throw new Error(response.statusText);
  const metrics = {};
  for (const line of (await response.text()).split("\n")) {
    const [, key, name, value] = line.match(/^gpujpeg_(\w+)(?:\{name="(.*)"\})? (\S+)$/s) ?? [];
    if (key) metrics[key] = Number(value);
    if (name) metrics.name = name.replace(/\\(.)/g, (_, letter) => (letter === "n" ? "\n" : letter));
  }
  return metrics;
}

export class Rates {
  #reports = [];

  record(metrics) {
    const age = (report) => metrics.report_timestamp_seconds - report.report_timestamp_seconds;
    if (this.#reports.length > 0 && !age(this.#reports.at(-1))) this.#reports.pop();
    this.#reports.push(metrics);
    while (this.#reports.length > 2 && age(this.#reports[0]) > windowSeconds) this.#reports.shift();
  }

  /** A total's growth in a second. NaN if it is not known, as across a restart. */
  of(key) {
    const growth = (name) => this.#reports.at(-1)[name] - this.#reports[0][name];
    const rate = growth(key) / growth("report_timestamp_seconds");
    return rate >= 0 ? rate : NaN;
  }
}
