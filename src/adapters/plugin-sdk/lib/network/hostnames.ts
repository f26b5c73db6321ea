/** Lower case, without the root's dot or the brackets of an IPv6 address. */
export const normalizeHostname = (hostname: string): string =>
  hostname
    .trim()
    .toLowerCase()
    .replace(/(?<!\.)\.+$/, "")
    .replace(/^\[(.*)\]$/, "$1");

/** The patterns that restrict something: a lone `*` does not. */
export const hostPatterns = (patterns: readonly string[] = []): string[] =>
  patterns.map(normalizeHostname).filter((pattern) => pattern !== "" && pattern !== "*");

/** `*.example.com` matches every name under `example.com`, but not that name itself. */
export const matchesHost = (hostname: string, patterns: readonly string[] | undefined): boolean =>
  hostPatterns(patterns).some((pattern) =>
    pattern.startsWith("*.") ? hostname.endsWith(pattern.slice(1)) : hostname === pattern,
  );

export const parseHttpUrl = (text: string, base?: URL): URL | undefined => {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : undefined;
};
