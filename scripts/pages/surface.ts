import type { Command } from "commander";
import * as Context from "effect/Context";
import type { AST } from "effect/SchemaAST";
import type { Invocation } from "../../src/adapters/cli/invocation.js";
import { hostProgram } from "../../src/adapters/cli/main.js";
import { EVENTS, OF_NODES } from "../../src/adapters/gateway/hello.js";
import { inventory } from "../../src/adapters/plugin-sdk/inventory.js";
import { HostOperations } from "../../src/adapters/rpc/groups/all.js";
import { ConnectionOperations } from "../../src/adapters/rpc/groups/connection.js";
import { Access } from "../../src/adapters/rpc/operation.js";
import { PluginEntry, Settings } from "../../src/domain/config/settings.js";
import { HOST_PATHS } from "../../src/domain/gateway/routes.js";
import { OPENAI_PATHS } from "../../src/domain/openai/settings.js";
import { publicTypes } from "../public-types.js";
import { code, GENERATED, table } from "./markdown.js";

const list = (names: Iterable<string>): string => [...names].map(code).join(", ");

/** The paths to a schema's leaves. `*` is any key of a record, and `[]` any item of a list. */
const keysOf = (ast: AST, path = ""): ReadonlyArray<string> => {
  const under = (key: PropertyKey): string => (path ? `${path}.${String(key)}` : String(key));
  const inner = (): ReadonlyArray<string> => {
    if (ast._tag === "Refinement" || ast._tag === "Transformation") return keysOf(ast.from, path);
    if (ast._tag === "Suspend") return keysOf(ast.f(), path);
    if (ast._tag === "Union") return ast.types.flatMap((type) => keysOf(type, path));
    if (ast._tag === "TupleType") return ast.rest.flatMap(({ type }) => keysOf(type, `${path}[]`));
    if (ast._tag !== "TypeLiteral") return [];
    return [
      ...ast.propertySignatures.flatMap(({ name, type }) => keysOf(type, under(name))),
      ...ast.indexSignatures.flatMap(({ type }) => keysOf(type, under("*"))),
    ];
  };
  const deeper = [...new Set(inner())].filter((key) => ![path, `${path}[]`, under("*")].includes(key));
  return deeper.length > 0 || !path ? deeper : [path];
};

const commandRows = (command: Command, parents: ReadonlyArray<string> = []): ReadonlyArray<ReadonlyArray<string>> => {
  const words = [...parents, command.name()];
  const args = command.registeredArguments.map((argument) => {
    const name = `${argument.name()}${argument.variadic ? "..." : ""}`;
    return argument.required ? `<${name}>` : `[${name}]`;
  });
  const aliases = command.aliases().map((alias) => `, or ${code(alias)}`);
  const flags = list(command.options.map(({ flags }) => flags)).replaceAll("|", "\\|");
  return [
    [code([...words, ...args].join(" ")) + aliases.join(""), flags],
    ...command.commands.flatMap((child) => commandRows(child, words)),
  ];
};

const methodRows = (): ReadonlyArray<ReadonlyArray<string>> =>
  [...HostOperations.requests.values()]
    .sort((a, b) => a._tag.localeCompare(b._tag, "en"))
    .map(({ _tag, annotations }) => {
      const { scope } = Context.unsafeGet(annotations, Access);
      return [code(_tag), scope ? code(scope) : "any"];
    });

/** A test-only subpath is no part of the package. */
const PROMISES = {
  public: "Exported, with types",
  deprecated: "The same, though today's OpenClaw lacks it",
  private: "Exported without types, for OpenClaw's own plugins",
};

const subpathRows = (): ReadonlyArray<ReadonlyArray<string>> =>
  Object.entries(PROMISES).map(([status, promise]) => [
    status,
    promise,
    list(Object.keys(inventory).filter((name) => inventory[name] === status)),
  ]);

/** A row for each object, with its keys. */
const configRows = (): ReadonlyArray<ReadonlyArray<string>> => {
  const sections = new Map<string, string[]>();
  for (const key of [...keysOf(Settings.ast), ...keysOf(PluginEntry.ast, "plugins.entries.*")].sort()) {
    const dot = key.lastIndexOf(".");
    const section = dot < 0 ? "the top" : code(key.slice(0, dot));
    sections.set(section, [...(sections.get(section) ?? []), key.slice(dot + 1)]);
  }
  return [...sections].map(([section, keys]) => [section, list(keys)]);
};

export const surfacePage = (): string => {
  const { entries, declarations, methods } = publicTypes();
  // A command looks into its invocation only when it is run.
  const program = hostProgram({} as Invocation);
  return `${GENERATED}

# The public surface

What Chela promises to applications, tests, clients and operators. A test fails when this page and the code differ, so
each change to the surface shows in review. What plugins see is on the [compatibility page](compatibility.md), and the
codes are in [Errors](errors.md).

## Entry points

${table(
  ["Import", "Values", "Types"],
  entries.map(({ specifier, values, types }) => [code(specifier), list(values), list(types)]),
)}

## SDK subpaths

Each is under \`chela/plugin-sdk/\`, and \`index\` is \`chela/plugin-sdk\` itself. The
[compatibility page](compatibility.md#sdk) has their symbols.

${table(["Status", "Means", "Subpaths"], subpathRows())}

## Commands

${table(["Command", "Flags"], commandRows(program))}

## Gateway methods

[The protocol](protocol.md) says what each does, and their [params and results](#params-and-results) are below. A plugin may add more.

${table(["Method", "Scope"], methodRows())}

- Only over \`/rpc\`: ${list(ConnectionOperations.requests.keys())}
- Only for [nodes](nodes.md): ${list(OF_NODES.methods)}

## Gateway events

${table(
  ["To", "Events"],
  [
    ["Operators", list(EVENTS)],
    ["Nodes", list(OF_NODES.events)],
  ],
)}

## HTTP routes

Any other path is the [Control UI](control-ui.md)'s or a plugin's.

${table(
  ["Path", "Needs auth"],
  [
    ...Object.entries(HOST_PATHS).map(([path, isGuarded]) => [code(path), isGuarded ? "yes" : "no"]),
    ...OPENAI_PATHS.map((path) => [code(path), "yes; served only if [switched on](openai-api.md)"]),
  ],
)}

## Config keys

The keys of the host's own schema. \`*\` is any name, and \`[]\` any item. Some, such as \`models\` and \`secrets\`, hold
more, which is read where it is used: [Config](config.md) leads to their pages.

${table(["Under", "Keys"], configRows())}

## Types

Each export, and each type that it or a gateway method leads to, in a short notation that leaves out \`readonly\` and a type's own parameters.
\`Host\` is the promise host, \`TestHost\` the test host, and a \`service\` an Effect tag. Members that are marked
\`@internal\` in the source are no part of the surface, and the package's declarations leave them out too.

\`\`\`text
${declarations.join("\n")}
\`\`\`

## Params and results

Those of each gateway method, in the same notation. \`ParamsOf\` and \`ResultOf\` of \`chela/rpc\` give these types.

\`\`\`text
${methods.join("\n")}
\`\`\`
`;
};
