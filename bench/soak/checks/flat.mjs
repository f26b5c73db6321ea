import { ofType } from "./facts.mjs";

/** In less time, the JIT and the pools are still filling. */
const LEAST_MS = 5 * 60_000;

/** By how much each may grow. */
const GAUGES = [
  { key: "heapMb", label: "Live data and buffers, MB", most: 2 },
  { key: "codeMb", label: "Compiled code, MB", most: 3 },
  { key: "residentMb", label: "Resident set, MB", most: 20 },
  { key: "descriptors", label: "File descriptors", most: 5 },
  { key: "handles", label: "Active handles and timers", most: 5 },
  { key: "connections", label: "Database connections, of all replicas", most: 5 },
];

/** Work under way only adds to a gauge, and a leak raises its low values too. */
const lowerQuartile = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 4)];

/** Each gauge's level in each fifth of the run. The first fifth is a warm-up, so growth is from the second to the last. */
export const trendsOf = (events) => {
  const samples = ofType(events, "usage");
  if (samples.length < 5) return [];
  const isJudged = samples.at(-1).at - samples[0].at >= LEAST_MS;
  const edge = (index) => Math.round((index * samples.length) / 5);
  return GAUGES.filter(({ key }) => samples[0][key] !== undefined).map(({ key, label, most }) => {
    const values = samples.map((sample) => sample[key]);
    const fifths = [0, 1, 2, 3, 4].map((index) => lowerQuartile(values.slice(edge(index), edge(index + 1))));
    const growth = fifths[4] - fifths[1];
    return { label, most, fifths, growth, isFlat: isJudged ? growth <= most : undefined };
  });
};

export const usageFlat = (events) =>
  trendsOf(events)
    .filter(({ isFlat }) => isFlat === false)
    .map(({ label, growth, most }) => `${label}: grew by ${growth.toFixed(1)}, and may by ${most}.`);
