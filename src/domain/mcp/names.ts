import type { DeclaredServer } from "./server.js";

const SEPARATOR = "__";
const MAX_SERVER_PART = 30;
const MAX_NAME = 64;

const safePart = (name: string, fallback: string): string => {
  const part = name.trim().replace(/[^A-Za-z0-9_-]/g, "-") || fallback;
  return /^[A-Za-z]/.test(part) ? part : `${fallback}-${part}`;
};

/** Hands out names of at most `limit` characters that differ by more than case: `name`, then `name-2`, and so on. */
const namer = (limit: number): ((wanted: string) => string) => {
  const taken = new Set<string>();
  const counts = new Map<string, number>();
  return (wanted) => {
    let name = wanted.slice(0, limit);
    const stem = name.toLowerCase();
    let count = counts.get(stem) ?? 1;
    while (taken.has(name.toLowerCase())) {
      const suffix = `-${++count}`;
      name = wanted.slice(0, limit - suffix.length) + suffix;
    }
    counts.set(stem, count);
    taken.add(name.toLowerCase());
    return name;
  };
};

const isUnder = (name: string, safeName: string): boolean =>
  name.toLowerCase().startsWith(safeName.toLowerCase() + SEPARATOR);

type Naming = Pick<DeclaredServer, "safeName" | "nestedNames">;

/** A later server never changes an earlier one's safe name. */
export const nameServers = <Server extends { readonly name: string }>(
  servers: ReadonlyArray<Server>,
): ReadonlyArray<Server & Naming> => {
  const claim = namer(MAX_SERVER_PART);
  const named = servers.map((server) => ({ ...server, safeName: claim(safePart(server.name, "mcp")) }));
  const compound = named.map(({ safeName }) => safeName).filter((name) => name.includes(SEPARATOR));
  return named.map((server) => {
    const nestedNames = compound.filter((other) => isUnder(other, server.safeName));
    return nestedNames.length > 0 ? { ...server, nestedNames } : server;
  });
};

/**
 * The full names of one server's tools, in the order given. Those whose own names are safe as they stand choose first,
 * so that `a.b` never takes the name of `a-b`. Otherwise the earlier does.
 */
export const nameTools = ({ safeName, nestedNames = [] }: Naming, tools: ReadonlyArray<string>): string[] => {
  const front = safeName + SEPARATOR;
  const room = MAX_NAME - front.length;
  const wishes = tools.map((tool, index) => {
    const safe = safePart(tool, "tool").slice(0, room);
    const trespasses = nestedNames.some((other) => isUnder(front + safe, other));
    const part = trespasses ? safe.replace(/_+/g, "_") : safe;
    return { index, part, changed: part !== tool };
  });
  const claim = namer(room);
  const names: string[] = [];
  for (const { index, part } of wishes.sort((a, b) => Number(a.changed) - Number(b.changed))) {
    names[index] = front + claim(part);
  }
  return names;
};

/** The servers that could have a tool of this name, in any case. There is one at most. */
export const serversFor = <Server extends Naming>(
  servers: ReadonlyArray<Server>,
  toolName: string,
): ReadonlyArray<Server> =>
  servers.filter(
    ({ safeName, nestedNames = [] }) =>
      isUnder(toolName, safeName) &&
      /^[A-Za-z]/.test(toolName.slice(safeName.length + SEPARATOR.length)) &&
      !nestedNames.some((other) => isUnder(toolName, other)),
  );
