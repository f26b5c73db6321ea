// The comparison and the growth, as one SVG. It has its own background, since a page's theme may not be the system's.
import { figuresOf } from "./figures.mjs";
import { number, times } from "./report.mjs";

const [WIDTH, MARGIN, ROW] = [760, 20, 28];
const AXIS = { left: 190, right: 560, ticks: [1, 2, 5, 10, 20, 50, 100, 200, 500] };
const COLUMNS = { ratio: 630, target: 685, aim: WIDTH - MARGIN };
const PLOT = { columns: 3, gap: 36, height: 40, pitch: 108 };

const STYLE = `
svg { font: 13px system-ui, sans-serif; fill: #1f2328 }
.card { fill: #fff; stroke: #d1d9e0 } .grid { stroke: #d1d9e0 } .soft { fill: #59636e; font-size: 12px }
.bold { font-weight: 600 } .end { text-anchor: end } .middle { text-anchor: middle }
.bar { fill: #54aeff } .line { fill: none; stroke: #0969da; stroke-width: 2 } .dot { fill: #0969da }
.aim { fill: #fff; stroke: #1f2328; stroke-width: 1.5 }
@media (prefers-color-scheme: dark) {
  svg { fill: #f0f6fc } .card { fill: #0d1117; stroke: #3d444d } .grid { stroke: #3d444d } .soft { fill: #9198a1 }
  .bar { fill: #1f6feb } .line { stroke: #4493f8 } .dot { fill: #4493f8 } .aim { fill: #0d1117; stroke: #f0f6fc }
}`;

const plain = (words) => String(words).replaceAll("`", "").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const text = (x, y, words, kind = "") => `<text x="${x}" y="${y}"${kind && ` class="${kind}"`}>${plain(words)}</text>`;
const rule = (x, y, run) => `<path class="grid" d="M${x} ${y}${run}"/>`;

// The two marks differ in shape, so nothing rests on colour.
const targetMark = (x, y) => `<rect x="${x - 1}" y="${y - 10}" width="2" height="20"/>`;
const aimMark = (x, y) => `<path class="aim" d="M${x} ${y - 6}l6 6-6 6-6-6z"/>`;

/** A bar for each ratio, on a logarithmic axis that starts where the hosts are level. */
const ratioPanel = (rows, top) => {
  const most = Math.max(100, ...rows.flatMap(({ ratio, aim }) => [ratio, aim]));
  const xOf = (ratio) =>
    AXIS.left + Math.round(((AXIS.right - AXIS.left) * Math.log(Math.max(ratio, 1))) / Math.log(most));
  const height = rows.length * ROW;
  const ticks = AXIS.ticks.filter((tick) => tick <= most);
  return [
    ...ticks.flatMap((tick) => [
      rule(xOf(tick), top, `v${height}`),
      text(xOf(tick), top + height + 16, times(tick), "soft middle"),
    ]),
    text(COLUMNS.ratio, top - 6, "Measured", "soft end"),
    targetMark(COLUMNS.target - 43, top - 10),
    text(COLUMNS.target, top - 6, "Target", "soft end"),
    aimMark(COLUMNS.aim - 33, top - 10),
    text(COLUMNS.aim, top - 6, "Aim", "soft end"),
    ...rows.flatMap(({ label, ratio, target, aim }, index) => {
      const y = top + (index + 0.5) * ROW;
      return [
        text(MARGIN, y + 4, label),
        `<rect class="bar" x="${AXIS.left}" y="${y - 7}" width="${xOf(ratio) - AXIS.left}" height="14"/>`,
        targetMark(xOf(target), y),
        aimMark(xOf(aim), y),
        text(COLUMNS.ratio, y + 4, times(ratio), "bold end"),
        text(COLUMNS.target, y + 4, times(target), "end"),
        text(COLUMNS.aim, y + 4, times(aim), "end"),
      ];
    }),
  ];
};

/** A small plot for each figure, from zero up. */
const growthPanel = (steps, top) => {
  const [first, last] = [steps[0], steps.at(-1)];
  const width = Math.floor((WIDTH - 2 * MARGIN + PLOT.gap) / PLOT.columns) - PLOT.gap;
  return figuresOf(first).flatMap(({ key, label, unit }, index) => {
    const left = MARGIN + (index % PLOT.columns) * (width + PLOT.gap);
    const head = top + Math.floor(index / PLOT.columns) * PLOT.pitch;
    const base = head + 28 + PLOT.height;
    const most = Math.max(...steps.map((step) => step[key]));
    const points = steps.map((step) => [
      left + Math.round((width * (step.plugins - first.plugins)) / (last.plugins - first.plugins)),
      base - Math.round((PLOT.height * step[key]) / most),
    ]);
    return [
      text(left, head, label),
      text(left, head + 16, `${number(first[key])} → ${number(last[key])} ${unit}`, "bold"),
      rule(left, base, `h${width}`),
      `<polyline class="line" points="${points.join(" ")}"/>`,
      ...points.map(([x, y]) => `<circle class="dot" cx="${x}" cy="${y}" r="3"/>`),
      text(left, base + 14, first.plugins, "soft"),
      text(left + width, base + 14, `${last.plugins} plugins`, "soft end"),
    ];
  });
};

/** All that the picture shows, for a screen reader. */
const description = (rows, steps) => {
  const [first, last] = [steps[0], steps.at(-1)];
  return [
    "OpenClaw's figure divided by Chela's.",
    ...rows.map((row) => `${row.label}: ${times(row.ratio)}, target ${times(row.target)}, aim ${times(row.aim)}.`),
    `Chela with ${first.plugins} plugins and with ${last.plugins}.`,
    ...figuresOf(first).map(
      ({ key, label, unit }) => `${label}: ${number(first[key])} and ${number(last[key])} ${unit}.`,
    ),
  ].join(" ");
};

export const chartOf = ({ ours, peer }, steps) => {
  const rows = figuresOf(ours).map((row) => ({ ...row, ratio: peer[row.key] / ours[row.key] }));
  const title = `${peer.name} ÷ Chela, with ${ours.plugins} plugins`;
  const second = 64 + rows.length * ROW + 56;
  const height = second + 28 + Math.ceil(figuresOf(steps[0]).length / PLOT.columns) * PLOT.pitch - 8;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" aria-labelledby="title" aria-describedby="figures">`,
    `<title id="title">${plain(title)}, and Chela's growth</title>`,
    `<desc id="figures">${plain(description(rows, steps))}</desc>`,
    `<style>${STYLE}\n</style>`,
    `<rect class="card" x=".5" y=".5" width="${WIDTH - 1}" height="${height - 1}" rx="6"/>`,
    text(MARGIN, 30, title, "bold"),
    text(MARGIN, 48, "Longer is better. The scale is logarithmic.", "soft"),
    ...ratioPanel(rows, 64),
    text(
      MARGIN,
      second,
      `Chela from ${steps[0].plugins} to ${steps.at(-1).plugins} plugins. Each plot starts at zero.`,
      "bold",
    ),
    ...growthPanel(steps, second + 28),
    "</svg>\n",
  ].join("\n");
};
