import type { Claim } from "../../../domain/storage/records.js";
import type { Pool } from "./pool.js";
import { releaseClaim, takeClaim } from "./records.js";
import { evict } from "./unanswered.js";

/** The claims of one stay of a host. A claim is a row, which counts for as long as its holder is present. */
export class Claims {
  private readonly tokens = new Map<string, string>();
  /** Rows that may stand and must not, each with the lost connection on which it may still be on its way. */
  private readonly strays = new Map<Claim, string | undefined>();

  constructor(
    private readonly pool: Pool,
    private readonly host: string,
  ) {}

  holds({ name, token }: Claim): boolean {
    return this.tokens.get(name) === token;
  }

  async take(claim: Claim): Promise<boolean> {
    if (this.tokens.has(claim.name)) return false;
    const isTaken = await this.pool.use((connection) =>
      connection.run(takeClaim(this.host, claim)).catch((thrown: unknown) => {
        if (!connection.isOpen) this.strays.set(claim, connection.name);
        throw thrown;
      }),
    );
    if (isTaken) this.tokens.set(claim.name, claim.token);
    return isTaken;
  }

  async release(claim: Claim): Promise<void> {
    if (!this.holds(claim)) return;
    this.tokens.delete(claim.name);
    await this.pool.run(releaseClaim(claim)).catch(() => this.strays.set(claim, undefined));
  }

  /** What fails is left for the next call. */
  async deleteStrays(): Promise<void> {
    for (const [claim, connection] of this.strays) {
      if (connection && !(await this.pool.run(evict(connection)))) continue;
      await this.pool.run(releaseClaim(claim));
      this.strays.delete(claim);
    }
  }
}
