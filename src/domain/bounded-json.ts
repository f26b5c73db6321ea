import { childrenOf, type Issue, type Path } from "./data.js";

/** What a plugin may hand over for the host to keep or send on. */
export const JSON_BOUNDS = { depth: 32, values: 4096, keys: 512, stringLength: 65_536, bytes: 262_144 } as const;

const isPlain = (value: object): boolean =>
  Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** Nothing for JSON within the bounds. It looks at no more values than they allow, so a cycle is refused too. */
export const boundedJsonIssue = (root: unknown): Issue | undefined => {
  let values = 0;
  const look = (value: unknown, path: Path): Issue | undefined => {
    const wrong = (message: string): Issue => ({ path, message });
    if (++values > JSON_BOUNDS.values) return { path: [], message: `holds over ${JSON_BOUNDS.values} values` };
    if (path.length > JSON_BOUNDS.depth) return { path: [], message: `nests over ${JSON_BOUNDS.depth} deep` };
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return undefined;
    if (typeof value === "string") {
      return value.length > JSON_BOUNDS.stringLength
        ? wrong(`has over ${JSON_BOUNDS.stringLength} characters`)
        : undefined;
    }
    if (typeof value !== "object" || !isPlain(value)) return wrong("is not JSON");
    const children = childrenOf(value);
    if (!Array.isArray(value) && children.length > JSON_BOUNDS.keys) return wrong(`has over ${JSON_BOUNDS.keys} keys`);
    for (const [key, child] of children) {
      const issue = look(child, [...path, key]);
      if (issue) return issue;
    }
    return undefined;
  };
  const issue = look(root, []);
  if (issue || new TextEncoder().encode(JSON.stringify(root)).length <= JSON_BOUNDS.bytes) return issue;
  return { path: [], message: `is over ${JSON_BOUNDS.bytes} bytes as JSON` };
};
