import type {
  AnyAgentTool,
  MiddlewareRuntime,
  OpenClawPluginToolFactory,
  OpenClawPluginToolOptions,
  ToolApi,
  VersionedToolFactory,
} from "../../contract/tools.js";
import { isRecord } from "../../data.js";
import { notPortable } from "../../plugins/gaps.js";
import { declared } from "../../plugins/manifest.js";
import type { Owner } from "../../plugins/owner.js";
import {
  anything,
  args,
  either,
  filledListOf,
  func,
  listOf,
  object,
  oneOf,
  optional,
  string,
  text,
  where,
} from "../../shape.js";
import { type ArgsOf, byId, mustBeChosen, mustDeclare, type Refusal, type Rows, toolMatcher } from "../row.js";

export const isToolFactory = (tool: unknown): tool is OpenClawPluginToolFactory | VersionedToolFactory =>
  typeof tool === "function" || (isRecord(tool) && tool.contextVersion === 2 && typeof tool.create === "function");

// An Effect schema is a function.
const schema = where((value) => isRecord(value) || typeof value === "function", "must be a schema");

export const toolShape = object({ name: text, execute: func, parameters: schema, prepareArguments: optional(func) });

export const toolName = (tool: AnyAgentTool): string => tool.name.trim();

const namesOf = (tool: ArgsOf<"registerTool">[0], options?: OpenClawPluginToolOptions): ReadonlyArray<string> =>
  isToolFactory(tool)
    ? [...new Set([...(options?.names ?? []), options?.name ?? ""].map((name) => name.trim()).filter(Boolean))]
    : [toolName(tool)];

/** A manifest with no `contracts.tools` predates that key, and gates nothing. */
export const mustDeclareTools = (owner: Owner, names: ReadonlyArray<string>): Refusal | undefined =>
  declared(owner.manifest, "tools") && mustDeclare(owner, "tools", names);

/** `pi` is the name that the `openclaw` runtime used to have. */
const RUNTIME_NAMES: Readonly<Record<string, MiddlewareRuntime>> = {
  openclaw: "openclaw",
  pi: "openclaw",
  codex: "codex",
};

export const runtimesOf = (
  options: { runtimes?: ReadonlyArray<string> } | undefined,
): ReadonlyArray<MiddlewareRuntime> =>
  (options?.runtimes ?? ["openclaw", "codex"]).flatMap((name) => RUNTIME_NAMES[name] ?? []);

export const toolRows: Rows<ToolApi> = {
  registerTool: {
    shape: args({
      tool: either(isToolFactory, anything, toolShape),
      options: optional(object({ name: optional(string), names: optional(listOf(string)) })),
    }),
    names: namesOf,
    gate: (owner, tool, options) => mustDeclareTools(owner, namesOf(tool, options)),
    caveats: (owner) =>
      declared(owner.manifest, "tools")
        ? []
        : [
            notPortable(
              "undeclared-tools",
              "The manifest has no contracts.tools.",
              "List the plugin's tools in contracts.tools.",
            ),
          ],
    // What a factory makes is known only when it runs, so its names are settled then.
    duplicate: "first-wins",
    keys: (tool) => (isToolFactory(tool) ? [] : [toolName(tool).toLowerCase()]),
    listedAs: "toolNames",
    surface: true,
  },
  registerToolMetadata: {
    shape: args({
      metadata: object({
        toolName: text,
        displayName: optional(string),
        description: optional(string),
        risk: optional(oneOf("low", "medium", "high")),
        tags: optional(listOf(text)),
      }),
    }),
    names: (metadata) => [metadata.toolName.trim()],
    gate: (owner, metadata) => mustDeclareTools(owner, [metadata.toolName.trim()]),
    duplicate: "unique-in-plugin",
  },
  registerTrustedToolPolicy: {
    shape: args({ policy: object({ id: text, description: text, evaluate: func, matcher: toolMatcher }) }),
    names: byId,
    gate: (owner, policy) =>
      owner.origin === "bundled"
        ? undefined
        : (mustDeclare(owner, "trustedToolPolicies", byId(policy)) ?? mustBeChosen(owner)),
    duplicate: "unique-in-plugin",
    guards: () => true,
  },
  registerAgentToolResultMiddleware: {
    shape: args({
      handler: func,
      options: optional(
        object({ runtimes: optional(filledListOf(oneOf(...Object.keys(RUNTIME_NAMES)))), matcher: toolMatcher }),
      ),
    }),
    names: (_handler, options) => runtimesOf(options),
    gate: (owner, _handler, options) => {
      if (owner.origin === "bundled") return undefined;
      const key = "agentToolResultMiddleware";
      const listed = runtimesOf({ runtimes: declared(owner.manifest, key) ?? [] });
      return (
        mustDeclare(
          owner,
          key,
          runtimesOf(options).filter((runtime) => !listed.includes(runtime)),
        ) ?? mustBeChosen(owner)
      );
    },
    duplicate: "accumulate",
    guards: () => true,
  },
};
