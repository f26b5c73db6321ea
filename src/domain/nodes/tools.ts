import * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import type { NodeToolDescriptor } from "../contract/nodes.js";
import { decode, recordOf } from "../decode.js";
import { Name } from "./wire.js";

/** The agent tools that nodes publish. */

export const MAX_TOOLS = 128;
const MAX_DESCRIPTION = 1_024;
const MAX_SCHEMA_LENGTH = 64 * 1024;
const MAX_NAME = 64;

const Descriptor = Schema.Struct({
  pluginId: Name,
  name: Schema.String.pipe(Schema.pattern(/^[A-Za-z][\w-]{0,63}$/)),
  description: Schema.String,
  parameters: Schema.optional(
    recordOf(Schema.Unknown).pipe(Schema.filter((schema) => JSON.stringify(schema).length <= MAX_SCHEMA_LENGTH)),
  ),
  command: Name,
  mcp: Schema.optional(Schema.Struct({ server: Name, tool: Name })),
});

/** Leaves out what is malformed, names a command that was not declared, repeats a name, or is past the limit. */
export const readDescriptors = (
  given: ReadonlyArray<unknown>,
  declared: ReadonlyArray<string>,
): ReadonlyArray<NodeToolDescriptor> => {
  const kept = new Map<string, NodeToolDescriptor>();
  for (const item of given.slice(0, MAX_TOOLS)) {
    const tool = Either.getOrUndefined(decode(Descriptor, item));
    if (!tool || !declared.includes(tool.command) || kept.has(tool.name.toLowerCase())) continue;
    const description = tool.description.slice(0, MAX_DESCRIPTION).replace(/[\ud800-\udbff]$/, "");
    kept.set(tool.name.toLowerCase(), { ...tool, description });
  }
  return [...kept.values()];
};

interface Offer {
  readonly nodeId: string;
  readonly displayName?: string | undefined;
  readonly descriptor: NodeToolDescriptor;
}

const prefixed = (prefix: string, name: string): string => {
  const word = prefix
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .slice(0, 20)
    .replace(/^_|_$/g, "");
  return `${/^[a-z]/.test(word) ? word : `node${word}`}_${name}`.slice(0, MAX_NAME);
};

const NAMINGS: ReadonlyArray<(offer: Offer) => string> = [
  ({ descriptor }) => descriptor.name,
  ({ displayName, nodeId, descriptor }) => prefixed(displayName ?? nodeId.slice(0, 8), descriptor.name),
  ({ nodeId, descriptor }) => prefixed(`node${nodeId.slice(0, 8)}`, descriptor.name),
];

/**
 * A name that several nodes publish is none's: each gets its node's name in front, or else its id. So the order in
 * which nodes connect never decides where a call goes.
 */
export const named = <A extends Offer>(offers: ReadonlyArray<A>): ReadonlyArray<A & { readonly name: string }> => {
  const uses = new Map<string, number>();
  const settled: Array<A & { name: string }> = [];
  let left = offers;
  for (const naming of NAMINGS) {
    const keyOf = (offer: A): string => naming(offer).toLowerCase();
    for (const offer of left) uses.set(keyOf(offer), (uses.get(keyOf(offer)) ?? 0) + 1);
    const isAlone = (offer: A): boolean => uses.get(keyOf(offer)) === 1;
    settled.push(...left.filter(isAlone).map((offer) => ({ ...offer, name: naming(offer) })));
    left = left.filter((offer) => !isAlone(offer));
  }
  return settled;
};

/** OpenClaw's node host serves all the tools of its MCP servers through one command. */
export const paramsFor = ({ command, mcp }: NodeToolDescriptor, args: unknown): unknown =>
  command === "mcp.tools.call.v1" && mcp ? { ...mcp, arguments: args } : args;
