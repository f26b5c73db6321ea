import type { Exit } from "effect/Exit";
import type { RuntimeFiber } from "effect/Fiber";

/** How a fiber ends, for plain code. `signal` interrupts it. */
export const outcomeOf = async <A, E>(fiber: RuntimeFiber<A, E>, signal?: AbortSignal): Promise<Exit<A, E>> => {
  const cancel = (): void => fiber.unsafeInterruptAsFork(fiber.id());
  signal?.addEventListener("abort", cancel);
  const exit = await new Promise<Exit<A, E>>((resolve) => fiber.addObserver(resolve));
  signal?.removeEventListener("abort", cancel);
  return exit;
};
