/** An `AbortController` that is made only once its signal is asked for, since aborting one takes a stack trace. */
export class LazyAbort {
  isAborted = false;
  private controller: AbortController | undefined;

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.isAborted) this.controller.abort();
    return this.controller.signal;
  }

  get hasSignal(): boolean {
    return this.controller !== undefined;
  }

  abort(): void {
    this.isAborted = true;
    this.controller?.abort();
  }
}
