import { existsSync } from "node:fs";
import { DEFAULT_INHERITED_ENV_VARS } from "@modelcontextprotocol/sdk/client/stdio.js";
import { serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { fromDeepJson } from "../../../domain/data.js";
import type { LocalEndpoint } from "../../../domain/mcp/server.js";
import { atMost, Failure, type Link, type LinkEvents, MAX_MESSAGE_BYTES, tooLarge } from "./link.js";
import { startGroup } from "./process-group.js";
import { withoutSecrets } from "./quoting.js";
import { serverLog } from "./server-log.js";

export type Variables = Readonly<Record<string, string | undefined>>;

const INHERITED = [...DEFAULT_INHERITED_ENV_VARS, "LANG", "LC_ALL", "TMPDIR", "TZ"];

/** Lines of output in a row that are no messages. A banner or a stray print is far less. */
const MAX_STRAY_LINES = 10_000;

/** How long the last output of a program that has ended is waited for. Its children may hold the pipes open. */
const DRAIN_MS = 200;

const NEWLINE = 0x0a;

/** Takes chunks and gives whole lines. It holds no more than one message's worth. */
const lineReader = (onLine: (line: string) => void, onOverflow: () => void): ((chunk: Buffer) => void) => {
  let parts: Buffer[] = [];
  let size = 0;
  return (chunk) => {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      size += part.length;
      if (size > MAX_MESSAGE_BYTES) {
        parts = [];
        onOverflow();
        return;
      }
      parts.push(part);
      if (end < 0) return;
      const line = Buffer.concat(parts).toString();
      [parts, size, start] = [[], 0, end + 1];
      onLine(line);
    }
  };
};

const notStarted = (endpoint: LocalEndpoint, { code }: NodeJS.ErrnoException): Failure => {
  const { command, cwd } = endpoint;
  const missing = /\s/.test(command) ? "was not found; its arguments belong in args" : "was not found";
  const cause =
    cwd !== undefined && !existsSync(cwd)
      ? `its working directory ${cwd} does not exist`
      : `the command ${JSON.stringify(withoutSecrets(endpoint, command))} ${code === "ENOENT" ? missing : `cannot be run (${code})`}`;
  return new Failure("mcp_connect_failed", `could not be started: ${cause}`);
};

/** The SDK's own stdio transport stops only the process that it started, which is often just a launcher. */
export const stdioLink = (endpoint: LocalEndpoint, variables: Variables, events: LinkEvents): Link => {
  const env = { ...Object.fromEntries(INHERITED.map((name) => [name, variables[name]])), ...endpoint.env };
  let group: ReturnType<typeof startGroup> | undefined;
  let open = true;

  const start = (): void => {
    group = startGroup(endpoint.command, endpoint.args, { cwd: endpoint.cwd, env });
    const { child, closed } = group;
    child.on("error", (error) => events.lose(notStarted(endpoint, error)));
    child.stdin?.on("error", () => {});
    if (child.pid === undefined) return;
    const log = serverLog(endpoint, child.stderr, events.log);

    let strays = 0;
    const read = lineReader(
      (line) => {
        const text = line.trim();
        const message = text.startsWith("{") ? JSONRPCMessageSchema.safeParse(fromDeepJson(text)).data : undefined;
        strays = message ? 0 : strays + 1;
        if (message) transport.onmessage?.(message);
        else if (strays <= MAX_STRAY_LINES) log.add(text);
        else if (open)
          events.lose(new Failure("mcp_reply_invalid", `wrote over ${MAX_STRAY_LINES} lines that are not MCP`));
      },
      () => events.lose(tooLarge()),
    );
    child.stdout.on("data", (chunk: Buffer) => open && read(chunk));

    const ended = async (): Promise<void> => {
      if (!open) return;
      await atMost(DRAIN_MS, closed);
      const { exitCode, signalCode } = child;
      const exit = exitCode === null ? "closed its output" : `exited with code ${exitCode}`;
      const how = signalCode ? `was ended by ${signalCode}` : exit;
      const words = log.lastWords();
      events.lose(new Failure("mcp_connection_lost", words ? `${how}, after writing: ${words}` : how));
    };
    child.once("exit", ended);
    child.stdout.once("end", ended);
  };

  const transport: Transport = {
    start: async () => {
      try {
        start();
      } catch (error) {
        // Node's message would show the value that it refuses.
        throw notStarted(endpoint, error as NodeJS.ErrnoException);
      }
    },
    send: async (message) => {
      const input = group?.child.stdin;
      if (input && input.writableLength > MAX_MESSAGE_BYTES)
        events.lose(new Failure("mcp_connection_lost", "has stopped reading its input"));
      else input?.write(serializeMessage(message));
    },
    close: async () => {
      open = false;
      transport.onclose?.();
    },
  };
  return { transport, release: async () => group?.stop() };
};
