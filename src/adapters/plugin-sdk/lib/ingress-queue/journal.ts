import type { IngressRetention } from "../../../../domain/contract/ingress-queue.js";
import type { ChannelIngressQueue } from "../../../../domain/contract/state.js";

/** The queue without claims, for a channel that replays its pending events by itself. */
export const createDurableInboundReceiveJournalFromQueue = <Payload, Metadata = unknown, Done = unknown>({
  queue,
  retention,
}: {
  queue: ChannelIngressQueue<Payload, Metadata, Done>;
  retention?: IngressRetention;
}) => {
  const prune = async (...protectIds: string[]) => retention && queue.prune({ ...retention, protectIds });
  return {
    accept: async (id: string, payload: Payload, options?: { metadata?: Metadata; receivedAt?: number }) => {
      await prune();
      const result = await queue.enqueue(id, payload, options);
      await prune(id.trim());
      if (result.kind === "claimed") return { ...result, kind: "pending" as const };
      if (result.kind !== "failed") return result;
      const record = { id: result.record.id, completedAt: result.record.failedAt };
      return { kind: "completed" as const, duplicate: true as const, record };
    },
    pending: async () => {
      await prune();
      return queue.listPending({ limit: "all" });
    },
    complete: async (id: string, options?: { metadata?: Done; completedAt?: number }): Promise<void> => {
      await queue.complete(id, options);
      await prune(id.trim());
    },
    release: (id: string, options?: { lastError?: string; releasedAt?: number }) => queue.release(id, options),
    deletePending: (id: string) => queue.delete(id),
  };
};
