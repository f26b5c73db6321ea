/** Results are at their tasks' positions. A task that failed, or never began, leaves a gap. */
export const runTasksWithConcurrency = async <T>(params: {
  tasks: Array<() => Promise<T>>;
  limit: number;
  /** With "stop", no task begins after a failure. */
  errorMode?: "continue" | "stop";
  throwOnError?: boolean;
  onTaskError?: (error: unknown, index: number) => void;
}): Promise<{ results: T[]; firstError: unknown; hasError: boolean }> => {
  const { tasks, limit } = params;
  const results = Array.from<T>({ length: tasks.length });
  const errors: unknown[] = [];
  const waiting = tasks.entries();
  const work = async (): Promise<void> => {
    for (const [index, task] of waiting) {
      if (errors.length > 0 && params.errorMode === "stop") return;
      try {
        results[index] = await task();
      } catch (error) {
        errors.push(error);
        params.onTaskError?.(error, index);
        if (params.throwOnError) throw error;
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(Math.max(limit || 1, 1), tasks.length) }, work));
  return { results, firstError: errors[0], hasError: errors.length > 0 };
};
