/**
 * One handler's own copy of the context, with an `abortSignal` that is made only if the handler asks for it. A handler
 * may keep it, and ask for the signal while another one is running.
 */
export class OwnContext {
  static readonly #accessor: PropertyDescriptor & ThisType<OwnContext> = {
    get() {
      this.#controller ??= new AbortController();
      this.#signal ??= this.#outer ? AbortSignal.any([this.#outer, this.#controller.signal]) : this.#controller.signal;
      return this.#signal;
    },
    enumerable: true,
    configurable: true,
  };

  readonly #outer: AbortSignal | undefined;
  #controller: AbortController | undefined;
  #signal: AbortSignal | undefined;

  constructor(base: unknown) {
    this.#outer = (base as { abortSignal?: AbortSignal }).abortSignal;
    Object.defineProperty(Object.assign(this, base), "abortSignal", OwnContext.#accessor);
  }

  static abort(context: OwnContext | undefined, reason?: unknown): void {
    if (!context) return;
    context.#controller ??= new AbortController();
    context.#controller.abort(reason);
  }
}
