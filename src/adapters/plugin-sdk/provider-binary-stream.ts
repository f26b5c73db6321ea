interface Limits {
  maxBytes: number;
  createOverflowError(params: { size: number; maxBytes: number }): Error;
  /** What a reader is told if the stream is released before its end. */
  createReleaseError(): Error;
  /** Ends the request. It is called once. */
  cleanup(): Promise<void>;
}

/** Hands on the bytes that fit, and then fails. However the stream ends, the caller must await `release`. */
export const createBoundedProviderBinaryStream = (
  source: ReadableStream<Uint8Array>,
  limits: Limits,
): { stream: ReadableStream<Uint8Array>; release(): Promise<void> } => {
  const { maxBytes } = limits;
  const reader = source.getReader();
  let size = 0;
  let failure: Error | undefined;
  let closing: Promise<PromiseSettledResult<unknown>[]> | undefined;

  const close = (reason?: unknown): Promise<PromiseSettledResult<unknown>[]> => {
    if (closing) return closing;
    const cancelled = reader.cancel(reason);
    reader.releaseLock();
    closing = Promise.allSettled([(async () => limits.cleanup())(), cancelled]);
    return closing;
  };
  const throwFirst = (results: PromiseSettledResult<unknown>[]): void => {
    for (const result of results) if (result.status === "rejected") throw result.reason;
  };

  const stream = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await reader.read().catch((error) => Promise.reject(failure ?? error));
        if (failure) throw failure;
        if (done) return controller.close();
        const room = maxBytes - size;
        size += value.byteLength;
        if (size <= maxBytes) return controller.enqueue(value);
        failure = limits.createOverflowError({ size, maxBytes });
        void close(failure);
        if (room <= 0) throw failure;
        controller.enqueue(value.subarray(0, room));
      },
      cancel: (reason) => close(reason).then(throwFirst),
    },
    { highWaterMark: 0 },
  );
  const release = async (): Promise<void> => {
    failure ??= limits.createReleaseError();
    throwFirst((await close(failure)).slice(0, 1));
  };
  return { stream, release };
};
