import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PendingApproval } from "../../../../../domain/approvals/pending.js";
import { useEvents, useGateway, useLoad } from "../../gateway/hooks.js";

export interface Waiting extends PendingApproval {
  /** When it expires, by the browser's clock, which need not agree with the gateway's. */
  readonly deadline: number;
}

type Change = (list: ReadonlyArray<Waiting>) => ReadonlyArray<Waiting>;

const waitingOf = (pending: PendingApproval, gatewayNow = pending.createdAtMs): Waiting => ({
  ...pending,
  deadline: Date.now() + pending.expiresAtMs - gatewayNow,
});

const changeOf = (event: string, pending: PendingApproval): Change | undefined => {
  if (event === "plugin.approval.resolved") return (list) => list.filter(({ id }) => id !== pending.id);
  if (event !== "plugin.approval.requested") return undefined;
  return (list) => (list.some(({ id }) => id === pending.id) ? list : [...list, waitingOf(pending)]);
};

/** The requests that wait, oldest first. The gateway tells of each one's end, but not over a lost link. */
export const useWaiting = () => {
  const { call } = useGateway();
  const [list, setList] = useState<ReadonlyArray<Waiting>>([]);
  const [, setTick] = useState(0);
  /** What has been heard since a listing was asked for, and may be newer than its answer. */
  const since = useRef<Change[] | undefined>(undefined);

  useEvents(({ event, payload }) => {
    const change = changeOf(event, payload as PendingApproval);
    if (!change) return;
    since.current?.push(change);
    setList(change);
  });
  const { error, reload } = useLoad("approvals", async (signal) => {
    const changes: Change[] = [];
    since.current = changes;
    // A gateway that drains takes answers, but tells no time.
    const time = call("health").catch(() => undefined);
    const [listed, health] = await Promise.all([call("plugin.approval.list", {}, { signal }), time]);
    if (signal.aborted) return;
    since.current = undefined;
    const found: ReadonlyArray<Waiting> = listed.map((pending) => waitingOf(pending, health?.ts));
    setList(changes.reduce((last, change) => change(last), found));
  });

  const now = Date.now();
  const waiting = list.filter(({ deadline }) => deadline > now);
  const isTicking = waiting.length > 0;
  useLayoutEffect(() => {
    const timer = isTicking ? setInterval(() => setTick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return { waiting, now, error, reload };
};
