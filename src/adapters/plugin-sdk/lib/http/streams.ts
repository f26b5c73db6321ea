/** Reading bytes as they come, under a limit of size and of time. */
import { truncateUtf16Safe } from "../coerce/strings.js";
import { unlessAborted } from "../timing/wait.js";
import { withTimeout } from "../timing/with-timeout.js";

export interface ByteLimit {
  maxBytes: number;
  onOverflow?: (overflow: { size: number; maxBytes: number }) => Error;
}

export interface BodyTimeouts {
  signal?: AbortSignal;
  /** The longest silence between two chunks. */
  chunkTimeoutMs?: number;
  onIdleTimeout?: (params: { chunkTimeoutMs: number }) => Error;
  /** For the whole body. */
  timeoutMs?: number | (() => number);
  onTimeout?: (params: { timeoutMs: number }) => Error;
}

const bytesOf = (chunk: unknown): Buffer => {
  if (typeof chunk === "string") return Buffer.from(chunk);
  if (chunk instanceof ArrayBuffer) return Buffer.from(chunk);
  if (ArrayBuffer.isView(chunk)) return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  throw new TypeError(`A stream of bytes gave a chunk of type ${typeof chunk}.`);
};

const overflow = (size: number, { maxBytes, onOverflow }: ByteLimit): Error =>
  onOverflow?.({ size, maxBytes }) ??
  Object.assign(new Error(`The content is over the limit of ${maxBytes} bytes.`), { code: "max_bytes" });

/** Ends the source at the first chunk that passes the limit, and does not hand that chunk on. */
export async function* limitBytes(stream: AsyncIterable<unknown>, limit: ByteLimit): AsyncGenerator<Buffer> {
  if (!(limit.maxBytes >= 0)) throw new RangeError("maxBytes must be a number, and not negative.");
  let size = 0;
  for await (const chunk of stream) {
    const bytes = bytesOf(chunk);
    size += bytes.length;
    if (size > limit.maxBytes) throw overflow(size, limit);
    yield bytes;
  }
}

export const readByteStreamWithLimit = async (stream: AsyncIterable<unknown>, limit: ByteLimit): Promise<Buffer> => {
  const chunks: Buffer[] = [];
  for await (const chunk of limitBytes(stream, limit)) chunks.push(chunk);
  return Buffer.concat(chunks);
};

const timedOut = (message: string): Error => Object.assign(new Error(message), { name: "TimeoutError" });

/** The body is cancelled however the reading ends. */
export async function* chunksOf(response: Response, options: BodyTimeouts = {}): AsyncGenerator<Uint8Array> {
  const { chunkTimeoutMs = 0, onIdleTimeout, onTimeout, signal } = options;
  const reader = response.body?.getReader();
  try {
    const timeoutMs = (typeof options.timeoutMs === "function" ? options.timeoutMs() : options.timeoutMs) ?? 0;
    const deadline = Date.now() + timeoutMs;
    const idle = () => onIdleTimeout?.({ chunkTimeoutMs }) ?? timedOut(`No data came for ${chunkTimeoutMs} ms.`);
    const late = () => onTimeout?.({ timeoutMs }) ?? timedOut(`The body took more than ${timeoutMs} ms.`);
    while (reader) {
      const left = timeoutMs > 0 ? deadline - Date.now() : Number.POSITIVE_INFINITY;
      if (left <= 0) throw late();
      const [waitMs, createError] = chunkTimeoutMs > 0 && chunkTimeoutMs < left ? [chunkTimeoutMs, idle] : [left, late];
      const { done, value } = await withTimeout(unlessAborted(reader.read(), signal), waitMs, { createError });
      if (done) return;
      yield value;
    }
  } finally {
    // Not awaited: cancelling waits for the reader of any clone.
    reader?.cancel().catch(() => {});
  }
}

export const readResponseWithLimit = (
  res: Response,
  maxBytes: number,
  options: BodyTimeouts & { onOverflow?: (params: { size: number; maxBytes: number; res: Response }) => Error } = {},
): Promise<Buffer> => {
  const { onOverflow } = options;
  return readByteStreamWithLimit(chunksOf(res, options), {
    maxBytes,
    onOverflow: onOverflow && ((sizes) => onOverflow({ ...sizes, res })),
  });
};

/** `size` counts what was received, which may be more than what is kept. */
export const readResponsePrefix = async (
  response: Response,
  maxBytes: number,
  options?: BodyTimeouts,
): Promise<{ bytes: Buffer; size: number; truncated: boolean }> => {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunksOf(response, options)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, Math.floor(maxBytes))), size, truncated: size > maxBytes };
};

/** A character that the limit splits is left out. */
export const readResponseTextPrefix = async (
  response: Response,
  maxBytes: number,
  options?: BodyTimeouts,
): Promise<{ text: string; size: number; truncated: boolean }> => {
  const { bytes, size, truncated } = await readResponsePrefix(response, maxBytes, options);
  return { text: new TextDecoder().decode(bytes, { stream: truncated }), size, truncated };
};

/** The start of a body on one line, for an error's message. */
export const readResponseTextSnippet = async (
  response: Response,
  { maxBytes = 8192, maxChars = 200, ...timeouts }: BodyTimeouts & { maxBytes?: number; maxChars?: number } = {},
): Promise<string | undefined> => {
  const { text, truncated } = await readResponseTextPrefix(response, maxBytes, timeouts);
  const line = text.replace(/\s+/g, " ").trim();
  if (line === "") return undefined;
  return truncated || line.length > maxChars ? `${truncateUtf16Safe(line, maxChars)}…` : line;
};
