/** Ending a draft: with its last text, as it stands, or by deleting its message. */

import { formatErrorMessage } from "../errors/format.js";
import { KeyedAsyncQueue } from "../timing/keyed-queue.js";
import { createDraftStreamLoop, type DraftSender } from "./stream-loop.js";

export interface FinalizableDraftStreamState {
  stopped: boolean;
  final: boolean;
}

interface IdOwner<Id> {
  readMessageId: () => Id | undefined;
  clearMessageId: () => void;
}

interface Deleter<Id> {
  isValidMessageId: (value: unknown) => value is Id;
  /** False means that the platform has not confirmed it. */
  deleteMessage: (id: Id) => Promise<boolean | void>;
  onDeleteSuccess?: (id: Id) => void;
  warn?: (message: string) => void;
  warnPrefix: string;
}

type Stopper = { stopForClear: () => Promise<void> };

export const createFinalizableDraftStreamControls = <T = string>(
  params: DraftSender<T> &
    Record<"isStopped" | "isFinal", () => boolean> &
    Record<"markStopped" | "markFinal", () => void>,
) => {
  const loop = createDraftStreamLoop(params);
  const halt = (mark: () => void): Promise<void> => {
    mark();
    loop.stop();
    return loop.waitForInFlight();
  };
  const stopForClear = () => halt(params.markStopped);
  return {
    loop,
    update: (value: T): void => {
      if (!params.isFinal()) loop.update(value);
    },
    /** Sends what is waiting, and takes no more. */
    stop: (): Promise<void> => {
      params.markFinal();
      return loop.flush();
    },
    /** Drops what is waiting, and takes no more. */
    seal: () => halt(params.markFinal),
    discardPending: stopForClear,
    stopForClear,
  };
};

export const createFinalizableDraftStreamControlsForState = <T = string>(
  params: DraftSender<T> & { state: FinalizableDraftStreamState },
) =>
  createFinalizableDraftStreamControls({
    ...params,
    isStopped: () => params.state.stopped,
    isFinal: () => params.state.final,
    markStopped: () => Object.assign(params.state, { stopped: true }),
    markFinal: () => Object.assign(params.state, { final: true }),
  });

export const takeMessageIdAfterStop = async <Id>(params: IdOwner<Id> & Stopper): Promise<Id | undefined> => {
  await params.stopForClear();
  const id = params.readMessageId();
  params.clearMessageId();
  return id;
};

/** Whether the message is gone. It never rejects. */
const remove = async <Id>(id: Id, deleter: Deleter<Id>): Promise<boolean> => {
  let gone = false;
  try {
    gone = (await deleter.deleteMessage(id)) !== false;
    if (gone) deleter.onDeleteSuccess?.(id);
  } catch (error) {
    deleter.warn?.(`${deleter.warnPrefix}: ${formatErrorMessage(error)}`);
  }
  return gone;
};

export const clearFinalizableDraftMessage = async <Id>(
  params: IdOwner<Id> & Stopper & Deleter<Id> & { onDeleteFailure?: (id: Id) => void },
): Promise<void> => {
  const id = await takeMessageIdAfterStop(params);
  if (params.isValidMessageId(id) && !(await remove(id, params))) params.onDeleteFailure?.(id);
};

/** The controls, and the deleting of previews. One that could not be deleted is tried again at the next clean-up. */
export const createFinalizableDraftLifecycle = <Id, T = string>(
  params: DraftSender<T> & IdOwner<Id> & Deleter<Id> & { state: FinalizableDraftStreamState },
) => {
  const controls = createFinalizableDraftStreamControlsForState(params);
  const retired = new Set<Id>();
  const cleanups = new KeyedAsyncQueue();
  const sweep = (prepare: () => unknown, only?: Id): Promise<void> =>
    cleanups.enqueue("", async () => {
      await prepare();
      for (const id of [...retired]) if ((only ?? id) === id && (await remove(id, params))) retired.delete(id);
    });
  const keep = (id: unknown) => params.isValidMessageId(id) && retired.add(id);
  const clearWithStop = (stopForClear: () => Promise<void>, owner: IdOwner<Id> = params) =>
    sweep(async () => keep(await takeMessageIdAfterStop({ ...owner, stopForClear })));
  return {
    ...controls,
    clear: () => clearWithStop(controls.stopForClear),
    clearWithStop,
    retire: async (id: Id, options?: { defer?: boolean }): Promise<void> => {
      if (keep(id) && !options?.defer) await sweep(() => {}, id);
    },
    cleanupPending: (prepareCleanup?: () => void) => sweep(() => prepareCleanup?.()),
  };
};
