// The figures as Markdown, each beside its target.
import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { figuresOf } from "./figures.mjs";

/** How many times tapable's cost a hook call may have. */
const HOOK_TARGET = 2;

/** The same, for a scoped MCP call and the SDK's client; and the default of `mcp.maxConnections`. */
const MCP_TARGET = 1.3;
const MCP_BOUND = 256;

export const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const times = (ratio) => `${number(ratio)}×`;
export const verdict = (target, met) => `${target}: ${met ? "met" : "**missed**"}`;

export const table = (title, header, rows) => {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return `\n### ${title}\n\n${lines.join("\n")}`;
};

export const machineLine = ({ node, runs, rounds, idle, load }) => {
  const version = execFileSync(node, ["--version"], { encoding: "utf8" }).trim();
  return (
    `${cpus()[0].model}, ${availableParallelism()} cores, ${number(totalmem() / 2 ** 30)} GiB, ` +
    `${process.platform} ${process.arch}, Node ${version}. Load average at the start: ${number(loadavg()[0])}.\n` +
    `Times are medians of ${runs} runs, and of ${rounds} rounds for hooks. Memory is the process tree's resident set ` +
    `after ${idle} s idle, and CPU is the tree's over up to ${load} s of calls.`
  );
};

export const comparisonTable = ({ floor, ours, peer }) => {
  const subjects = [floor, ours, peer].filter(Boolean);
  const rows = figuresOf(ours).map(({ key, label, unit, target, aim }) => {
    const cells = [
      label,
      ...subjects.map((subject) => (key in subject ? `${number(subject[key])} ${unit}` : "")),
      key in floor ? times(ours[key] / floor[key]) : "",
    ];
    if (!peer) return cells;
    const ratio = peer[key] / ours[key];
    return [
      ...cells,
      times(ratio),
      verdict(times(target), ratio >= target),
      `${times(aim)}: ${ratio >= aim ? "met" : "not met"}`,
    ];
  });
  const header = [
    "",
    ...subjects.map(({ name }) => name),
    "Chela ÷ bare",
    ...(peer ? ["OpenClaw ÷ Chela", "Target", "Aim"] : []),
  ];
  return table(`${ours.plugins} plugins, each with a tool, a hook and a route`, header, rows);
};

/** The fixed cost of a start can hide a curve from the overall ratio, so each step's cost per plugin is shown too. */
export const growthTable = (steps) => {
  const [first, last] = [steps[0], steps.at(-1)];
  const linear = last.plugins / first.plugins;
  const rows = figuresOf(first).map(({ key, label, unit }) => {
    const cells = steps.map((step, index) => {
      const previous = steps[index - 1];
      const each = previous && (step[key] - previous[key]) / (step.plugins - previous.plugins);
      return `${number(step[key])} ${unit}${previous ? ` (${number(each)})` : ""}`;
    });
    const ratio = last[key] / first[key];
    return [label, ...cells, times(ratio), verdict(`at most ${times(linear)}`, ratio <= linear)];
  });
  const header = ["Plugins", ...steps.map(({ plugins }) => plugins), `${last.plugins} ÷ ${first.plugins}`, "Target"];
  return table("Chela's growth (in brackets, the cost of each added plugin)", header, rows);
};

export const corpusTables = (figures) => {
  if (!figures) return "\nPublished plugins were not measured: `npm run corpus` fetches them.";
  const { whole, ours, peer } = figures;
  const rows = (subjects, more = () => []) =>
    [
      ["Start to first tool call", "startMs", "ms"],
      ["Idle memory", "memory", "MB"],
    ].flatMap(([label, key, unit]) =>
      ["cold", "warm"].map((caches) => {
        const values = subjects.map((subject) => subject[caches][key]);
        return [`${label}, ${caches} caches`, ...values.map((value) => `${number(value)} ${unit}`), ...more(values)];
      }),
    );
  const alone = table(`${whole.ids.length} published plugins, all loaded at start`, ["", whole.name], rows([whole]));
  if (!peer) return alone;
  const beside = table(
    `The ${ours.ids.length} of them that both hosts load`,
    ["", ours.name, peer.name, "OpenClaw ÷ Chela"],
    rows([ours, peer], ([own, other]) => [times(other / own)]),
  );
  return `${alone}\n${beside}\n\nThey are ${ours.ids.join(", ")}.`;
};

/** Noise alone moves a median by less than this. */
const LEVEL = 1.5;

export const turnGrowthTable = ({ bySessions, byLength }) => {
  const row = (what, steps, most) => {
    const ratio = steps.at(-1).ms / steps[0].ms;
    const cells = steps.map(({ size, ms }) => `${number(size)}: ${number(ms)} ms`);
    return [what, cells.join("; "), times(ratio), verdict(`at most ${times(most)}`, ratio <= most)];
  };
  return table(
    "A one-tool turn's growth",
    ["With", "Time", "Last ÷ first", "Target"],
    [
      row("Stored sessions", bySessions, LEVEL),
      row("Messages in its session", byLength, byLength.at(-1).size / byLength[0].size),
    ],
  );
};

/** Less than one generation of the plugin that holds 5 MB. */
const FLAT_MB = 4;

export const reloadTable = ({ reloads, warmUp, before, after, reloadMs }) =>
  table(
    `${reloads} reloads of two plugins under load, after ${warmUp} to warm up`,
    ["", "Measured", "Target"],
    [
      [
        "Requests lost",
        `${after.lost + before.lost} of ${number(after.requests + before.requests)}`,
        verdict("none", after.lost + before.lost === 0),
      ],
      [
        "Live heap and buffers, before and after",
        `${number(before.heap)} MB, ${number(after.heap)} MB`,
        verdict(`under ${FLAT_MB} MB more`, after.heap - before.heap < FLAT_MB),
      ],
      ["Resident set, before and after", `${number(before.resident)} MB, ${number(after.resident)} MB`, ""],
      ["One reload of both", `${number(reloadMs)} ms`, ""],
    ],
  );

export const hooksTable = ({ tapable, tapableInEffect, service, serviceImported, promise }) =>
  table(
    "Ten async `before_tool_call` handlers",
    ["", "Per call", "÷ tapable", "Target"],
    [
      ["tapable's `AsyncSeriesBailHook`", tapable, ""],
      ["The same, awaited inside an Effect", tapableInEffect, ""],
      [
        "`HookDecisions`, inside an Effect",
        service,
        verdict(`at most ${times(HOOK_TARGET)}`, service <= tapable * HOOK_TARGET),
      ],
      ["The same, for entries that the application imported", serviceImported, ""],
      ["`host.hooks.run`", promise, ""],
    ].map(([label, cost, target]) => [label, `${number(cost)} µs`, times(cost / tapable), target]),
  );

export const mcpTables = ({ sdk, scoped, requesters, mostSessions, first, second }) =>
  [
    table(
      "A warm MCP call",
      ["", "The SDK's client", "A requester, through the host", "Ratio", "Target"],
      Object.entries({ ms: "Time", cpuMs: "The caller's CPU" }).map(([key, label]) => [
        label,
        `${number(sdk[key])} ms`,
        `${number(scoped[key])} ms`,
        times(scoped[key] / sdk[key]),
        verdict(`at most ${times(MCP_TARGET)}`, scoped[key] <= sdk[key] * MCP_TARGET),
      ]),
    ),
    table(
      `${number(requesters)} requesters at once, twice`,
      ["", ""],
      [
        [
          "Most sessions open at the server",
          `${mostSessions}; ${verdict(`at most ${MCP_BOUND}`, mostSessions <= MCP_BOUND)}`,
        ],
        ["Until all were served", `${number(first.seconds)} s, then ${number(second.seconds)} s`],
        ["Live heap, after a collection", `${number(first.heapMb)} MB, then ${number(second.heapMb)} MB`],
      ],
    ),
  ].join("\n");

const KIT_TARGET = 5;

export const testHostTable = ({ fastify, fastifyWithSchema, entry, folder }) => {
  const row = (label, ms, target = "") => [label, `${number(ms)} ms`, times(ms / fastify), target];
  const ours = (label, ms) => row(label, ms, verdict(`at most ${times(KIT_TARGET)}`, ms <= fastify * KIT_TARGET));
  return table(
    "Open, make one call, and close",
    ["", "Time", "÷ Fastify", "Target"],
    [
      row("Fastify, with `inject`", fastify),
      row("The same, with a schema for the body", fastifyWithSchema),
      ours("A test host, for an entry object", entry),
      ours("A test host, for a TypeScript folder", folder),
    ],
  );
};

export const notesTable = ({ notes, chunks, dimensions, steps }) =>
  table(
    `${notes.toLocaleString("en")} notes in ${chunks.toLocaleString("en")} chunks, with vectors of ${dimensions} dimensions`,
    ["A search", "Chunks embedded", "Time"],
    steps.map(({ label, embedded, ms }) => [label, embedded.toLocaleString("en"), `${number(ms)} ms`]),
  );

export const uiTables = (figures) => {
  if (!figures) return "\nThe UI was not measured: put chromium on the PATH, or name it in CHELA_TEST_CHROMIUM.";
  const { plugins, sessions, page, calls, on, off } = figures;
  const ms = (value) => `${number(value)} ms`;
  return [
    table(
      `The Control UI, with ${plugins} plugins and ${sessions.toLocaleString("en")} sessions`,
      ["", "Measured"],
      [
        ["From sign-in to the list of plugins", ms(page.plugins)],
        ["To the list of sessions", ms(page.sessions)],
        ["To its next page", ms(page.next)],
        ["From a key to a search's result, with the page's wait for more keys", ms(page.search)],
        ["The longest task of the main thread", page.longestTask ? ms(page.longestTask) : "under 50 ms"],
        ["The page's files, as sent", `${number(page.bytes / 1000)} kB`],
        ["`sessions.list`: a page, with one page stored and with all", `${ms(calls.few)}, ${ms(calls.many)}`],
        ["`sessions.list`: a search", ms(calls.search)],
        ["The slowest call of a plugin's route during a search", ms(calls.stall)],
      ],
    ),
    table(
      "That gateway, never visited",
      ["", "UI off", "UI on", "On ÷ off"],
      figuresOf(on).map(({ key, label, unit }) => [
        label,
        ...[off, on].map((side) => `${number(side[key])} ${unit}`),
        times(on[key] / off[key]),
      ]),
    ),
  ].join("\n");
};

/** How many times a restart a take-over may take, and how many times a turn on SQLite one on PostgreSQL may. */
const TAKE_OVER_TARGET = 10;
const TURN_TARGET = 2;

/** What PostgreSQL keeps back for superusers, by default. */
const RESERVED_CONNECTIONS = 3;

export const postgresTables = (figures) => {
  if (!figures)
    return "\nPostgreSQL was not measured: install it, or name the folder of initdb in CHELA_TEST_POSTGRES_BIN.";
  const { version, maxConnections, alone, among, idle, idleConnections, busyConnections, takeOver } = figures;
  const ms = (value) => `${number(value)} ms`;
  const takeOverRow = (label, value) => {
    const ratio = value / takeOver.restart;
    return [label, ms(value), times(ratio), verdict(`under ${times(TAKE_OVER_TARGET)}`, ratio < TAKE_OVER_TARGET)];
  };
  const turnRow = (label, { sqliteMs, postgresMs, statements, cpuMs }) => {
    const ratio = postgresMs / sqliteMs;
    const met = verdict(`at most ${times(TURN_TARGET)}`, ratio <= TURN_TARGET);
    return [label, ms(sqliteMs), ms(postgresMs), times(ratio), met, number(statements), ms(cpuMs)];
  };
  const replicas = Math.floor((maxConnections - RESERVED_CONNECTIONS) / busyConnections);
  return [
    table(
      `Take-over after \`kill -9\`, on PostgreSQL ${version}`,
      ["", "Time", "÷ restart", "Target"],
      [
        ["One gateway's restart", ms(takeOver.restart), "", ""],
        takeOverRow("Until another replica has the channel account", takeOver.account),
        takeOverRow("Until it runs the session's queued turn", takeOver.session),
      ],
    ),
    table(
      "A one-tool turn",
      ["", "SQLite", "PostgreSQL", "Ratio", "Target", "Statements", "The server's CPU"],
      [turnRow("One gateway", alone), turnRow("With two more replicas", among)],
    ),
    table(
      "What one server can carry",
      ["", ""],
      [
        [
          "An idle replica, each second",
          `${number(idle.statements)} statements, ${ms(idle.cpuMs)} of the server's CPU`,
        ],
        ["A replica's connections, idle and busy", `${number(idleConnections)}, ${number(busyConnections)}`],
        ["Turns a second for each of the server's cores, by its CPU", number(1000 / among.cpuMs)],
        [`Busy replicas within a \`max_connections\` of ${maxConnections}`, replicas],
        ["The share of one core that so many take when idle", `${number((replicas * idle.cpuMs) / 10)}%`],
      ],
    ),
  ].join("\n");
};
