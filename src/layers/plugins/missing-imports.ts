import type { Location, Problem } from "../../domain/diagnostics/diagnostic.js";
import { missingImport } from "../../domain/plugins/gaps.js";

/** Makes one warning of all the SDK exports that a generation lacks, and one more for each later import that adds some. */
export class MissingImports {
  private known: ReadonlyArray<string> = [];
  private told = 0;
  private firstAt: Location | undefined;
  private isLoading = true;

  constructor(private readonly warn: (problem: Problem) => void) {}

  note(name: string, location: Location): void {
    // `plugins check` needs to know of each file that got a whole subpath empty.
    if (!name.includes("#")) this.warn(missingImport(name, location));
    else if (!this.known.includes(name)) {
      this.known = [...this.known, name];
      this.firstAt ??= location;
      if (!this.isLoading) queueMicrotask(() => this.tell());
    }
  }

  /** For the end of the load, however that ends. */
  tell(): void {
    this.isLoading = false;
    if (!this.firstAt) return;
    this.warn(missingImport(this.known.slice(this.told).sort().join(", "), this.firstAt));
    this.told = this.known.length;
    this.firstAt = undefined;
  }
}
