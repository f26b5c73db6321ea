import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { TaskRecord } from "../../domain/contract/tasks.js";
import { endedTask, isActive, putTask, tasksOf } from "../../domain/tasks/task.js";
import { Tasks } from "../../services/cron/tasks.js";
import { Storage } from "../../services/ports/storage.js";

export const tasksLayer: Layer.Layer<Tasks, never, Storage> = Layer.effect(
  Tasks,
  Effect.zipWith(Storage, Effect.clock, (storage, clock): Tasks["Type"] => ({
    end: Effect.fnUntraced(function* ({ ownerKey, taskId }, ending, under) {
      while (true) {
        const found = yield* storage.get(tasksOf(ownerKey), taskId);
        const task = found?.value as TaskRecord | undefined;
        if (!task || !isActive(task)) return task;
        const ended = endedTask(task, ending, clock.unsafeCurrentTimeMillis());
        if (yield* storage.commit([putTask(ended, found?.revision)], under)) return ended;
      }
    }),
    get: ({ ownerKey, taskId }) =>
      Effect.map(storage.get(tasksOf(ownerKey), taskId), (found) => found?.value as TaskRecord | undefined),
    list: (ownerKey, limit) =>
      Effect.map(storage.list(tasksOf(ownerKey), { orderBy: "rank", descending: true, limit }), (found) =>
        found.map(({ value }) => value as TaskRecord),
      ),
  })),
);
