import type { OutgoingHttpHeader, OutgoingHttpHeaders, ServerResponse } from "node:http";

const POLICY = "content-security-policy";
const CACHING = "cache-control";
const UNSHARED = /(^|,)\s*(no-store|private)\s*(,|$)/i;

type Given = OutgoingHttpHeaders | ReadonlyArray<OutgoingHttpHeader>;

/** `writeHead` takes an object, a list of pairs, or a flat list of names and values. */
const pairsOf = (given: Given): ReadonlyArray<ReadonlyArray<unknown>> => {
  if (!Array.isArray(given)) return Object.entries(given);
  return Array.isArray(given[0]) ? given : given.flatMap((name, at) => (at % 2 === 0 ? [[name, given[at + 1]]] : []));
};

/**
 * Sandboxes an answer that a grant has opened, even as a page of its own, where it would share the storage that holds
 * the gateway's secret. A plugin's own policy stands beside this one, and cannot replace it.
 */
export const confine = (response: ServerResponse, sandbox: string): void => {
  const policy = `${`sandbox ${sandbox}`.trim()}; frame-ancestors 'self'`;
  response.setHeader(POLICY, policy).setHeader(CACHING, "no-store");
  const plain = response.writeHead.bind(response);
  const writeHead = (status: number, ...rest: ReadonlyArray<string | Given | null | undefined>): ServerResponse => {
    const pairs = pairsOf(rest.find((one): one is Given => typeof one === "object" && one !== null) ?? {});
    for (const [name] of pairs) response.removeHeader(name as string);
    for (const [name, value] of pairs) response.appendHeader(name as string, value as string);
    if (![response.getHeader(POLICY)].flat().includes(policy)) response.appendHeader(POLICY, policy);
    // A shared cache keeps an answer to a cookie, where it would not keep one to a bearer.
    if (!UNSHARED.test(String(response.getHeader(CACHING)))) response.appendHeader(CACHING, "private");
    return typeof rest[0] === "string" ? plain(status, rest[0]) : plain(status);
  };
  // `writeHeader` is Node's older name for it, and would pass it by.
  Object.assign(response, { writeHead, writeHeader: writeHead });
};
