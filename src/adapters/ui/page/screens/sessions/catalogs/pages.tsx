import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { useTask } from "../../../parts/action.js";
import { Failure } from "../../../parts/states.js";
import type { Paged } from "./shapes.js";

interface Props<Page> {
  readonly first: Page;
  readonly load: (cursor: string) => Promise<Page>;
  readonly children: (page: Page) => ComponentChildren;
}

/** Follows cursors, one page at a time. They lead only one way, so the pages behind are kept. */
export const Pages = <Page extends Paged>({ first, load, children }: Props<Page>): VNode => {
  const [later, setLater] = useState<ReadonlyArray<Page>>([]);
  const { isBusy, error, start } = useTask();
  const page = later.at(-1) ?? first;
  const { nextCursor } = page;
  const older = (): void => void (nextCursor && start(async () => setLater([...later, await load(nextCursor)])));
  return (
    <>
      {children(page)}
      {(nextCursor || later.length > 0) && (
        <div class="row">
          <button type="button" aria-disabled={later.length === 0} onClick={() => setLater(later.slice(0, -1))}>
            Newer
          </button>
          <button type="button" aria-disabled={!nextCursor} aria-busy={isBusy} onClick={older}>
            Older
          </button>
        </div>
      )}
      {error !== undefined && <Failure error={error} />}
    </>
  );
};
