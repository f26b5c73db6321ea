import { unescape as percentDecoded } from "node:querystring";
import { secretsOf } from "../../../domain/mcp/address.js";
import type { Address, Endpoint } from "../../../domain/mcp/server.js";
import { plainLine } from "../../../domain/text.js";

export const MAX_QUOTE_LENGTH = 500;

/** A part of a value that is shorter than this is more likely a common word than a secret. */
const MIN_PART_LENGTH = 8;

const isLong = (part: string): boolean => part.length >= MIN_PART_LENGTH;

/** The URL's user and password, as the Basic scheme carries them. */
export const basicCredentials = ({ username, password }: URL): string | undefined =>
  username || password
    ? Buffer.from(`${percentDecoded(username)}:${percentDecoded(password)}`).toString("base64")
    : undefined;

const secretsOfAddress = ({ url, headers }: Address): string[] => {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  const inUrl = parsed
    ? [parsed.username, parsed.password, basicCredentials(parsed) ?? "", parsed.pathname, parsed.search.slice(1)]
    : [];
  return [...inUrl, ...inUrl.map((part) => percentDecoded(part)), ...Object.values(headers)].flatMap((value) => [
    value,
    // The token after a scheme such as Bearer.
    value.slice(value.lastIndexOf(" ") + 1),
    ...value.split(/[\s/&=;,]/).filter(isLong),
  ]);
};

/** A server's text as one line, without what the endpoint told it in confidence: a server may repeat that. */
export const withoutSecrets = (endpoint: Endpoint, text: string): string =>
  plainLine(
    (endpoint.transport === "stdio"
      ? [...Object.values(endpoint.env).filter(isLong), ...secretsOf(endpoint)]
      : secretsOfAddress(endpoint)
    )
      .filter((secret) => secret.length > 2)
      .sort((a, b) => b.length - a.length)
      .reduce((rest, secret) => rest.replaceAll(secret, "***"), text),
  );

/** A short piece of a server's text, fit for an error's message. */
export const quote = (endpoint: Endpoint, text: string): string => {
  const line = withoutSecrets(endpoint, text);
  return line.length > MAX_QUOTE_LENGTH ? `${line.slice(0, MAX_QUOTE_LENGTH)}…` : line;
};
