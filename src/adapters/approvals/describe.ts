import type { ApprovalPrompt } from "../../domain/approvals/pending.js";

const facts = (pairs: Readonly<Record<string, unknown>>): string =>
  Object.entries(pairs)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} ${value}`)
    .join(", ");

/** Behind a bar, so that a plugin's lines cannot pass for the host's. */
const quoted = (text: string | undefined): ReadonlyArray<string> =>
  text ? text.split("\n").map((line) => `  | ${line}`) : [];

/** A request in full, for a person. Nothing is shortened, since the end of a command may be what matters. */
export const describeApproval = (request: ApprovalPrompt): ReadonlyArray<string> => {
  const { id, title, description, detail, severity, scope, pluginId, toolName, sessionKey, expiresAtMs } = request;
  const secondsLeft = Math.max(0, Math.round((expiresAtMs - Date.now()) / 1000));
  return [
    `${id} (${severity}, expires in ${secondsLeft} s)`,
    ...[facts({ plugin: pluginId, tool: toolName, session: sessionKey })].filter(Boolean).map((line) => `  ${line}`),
    ...[title, description, detail, scope && facts({ ...scope })].flatMap(quoted),
  ];
};

/** For a reader who will answer with a command. */
export const describeWithOffer = (request: ApprovalPrompt): ReadonlyArray<string> => [
  ...describeApproval(request),
  `  chela approvals resolve ${request.id} <${request.allowedDecisions.join("|")}>`,
];
