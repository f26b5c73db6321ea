/** The same response, which calls `release` once: when its body has been read, has failed or is cancelled. */
export const responseWithRelease = (response: Response, release: () => Promise<void> | void): Response => {
  let released: Promise<void> | undefined;
  const finish = (): Promise<void> => {
    released ??= Promise.resolve().then(release);
    return released;
  };
  if (!response.body) {
    // Nobody is left to tell of a failure.
    finish().catch(() => {});
    return response;
  }
  const reader = response.body.getReader();
  const body = new ReadableStream<Uint8Array>({
    pull: async (controller) => {
      const { done, value } = await reader.read().catch(async (error: unknown) => {
        await finish();
        throw error;
      });
      if (!done) return controller.enqueue(value);
      await finish();
      controller.close();
    },
    cancel: (reason) => reader.cancel(reason).finally(finish),
  });
  return new Response(body, response);
};
