import * as Either from "effect/Either";
import type { AnyAgentTool } from "../contract/tools.js";
import { ConfigError } from "../errors.js";
import type { Owner } from "../plugins/owner.js";
import { judge } from "../registrations/judge.js";
import { admit } from "../registrations/registry.js";
import type { Registration } from "../registrations/row.js";
import { emptySnapshot, type Snapshot } from "../registrations/snapshot.js";
import { messageOf, stackOf } from "../text.js";

/** The embedding application, as the owner of its own tools. */
export const application: Owner = {
  id: "(application)",
  generation: Symbol("application"),
  name: "application",
  version: undefined,
  description: undefined,
  source: "(application)",
  origin: "bundled",
  manifest: { id: "(application)", configSchema: {} },
  kinds: [],
  explicitlyEnabled: true,
  holdsMemorySlot: false,
  hooks: {},
  enter: (run) => run(),
  launch: (run) => run(),
  explain: (thrown) => ({
    message: messageOf(thrown),
    location: undefined,
    stack: stackOf(thrown),
  }),
};

/** The owner of MCP servers' tools. Tool policies name it as they name a plugin. */
export const mcpOwner: Owner = {
  ...application,
  id: "bundle-mcp",
  generation: Symbol("mcp"),
  name: "MCP",
  source: "(mcp)",
};

/** The application's tools are admitted first, so a plugin cannot take their names. */
export const withApplicationTools = (tools: ReadonlyArray<AnyAgentTool>): Either.Either<Snapshot, ConfigError> => {
  const refuse = (index: number, message: string): Either.Either<never, ConfigError> =>
    Either.left(
      new ConfigError({ code: "config_invalid", message: `tools[${index}]: ${message}`, fix: "Correct the tool." }),
    );
  const draft: Registration[] = [];
  for (const [index, tool] of tools.entries()) {
    const verdict = judge(application, "full", "registerTool", [tool]);
    if (verdict.kind === "refused") return refuse(index, verdict.refusal.message);
    if (verdict.kind === "accepted") draft.push(verdict.registration);
  }
  const { registry, refused } = admit(emptySnapshot.registry, draft);
  return refused[0]
    ? refuse(draft.indexOf(refused[0].registration), "Its name is taken.")
    : Either.right({ ...emptySnapshot, registry });
};
