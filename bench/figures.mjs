/** What is compared with OpenClaw. `target` is how many times smaller than its figure Chela's must be, and `aim` the goal. */
export const FIGURES = [
  { key: "restart", label: "Restart to first tool call", unit: "ms", target: 12, aim: 20 },
  { key: "memory", label: "Idle memory", unit: "MB", target: 7, aim: 9 },
  { key: "cpu", label: "CPU per tool call", unit: "ms", target: 40, aim: 80 },
  { key: "route", label: "CPU per plugin route", unit: "ms", target: 2, aim: 4 },
  { key: "turn", label: "One-tool turn", unit: "ms", target: 10, aim: 30 },
  { key: "help", label: "`--help`", unit: "ms", target: 5, aim: 7 },
  { key: "size", label: "Installed size", unit: "MB", target: 2, aim: 4 },
];

/** The rows that a subject has a figure for. */
export const figuresOf = (subject) => FIGURES.filter(({ key }) => key in subject);
