import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

export const PAGE_ROWS = 50;

interface PagerProps {
  readonly offset: number;
  readonly total: number;
  readonly onMove: (offset: number) => void;
}

/** Its buttons are never disabled outright, so that the one with the focus keeps it. */
export const Pager = ({ offset, total, onMove }: PagerProps): VNode | null => {
  if (total <= PAGE_ROWS && offset === 0) return null;
  const step = (label: string, to: number, isOpen: boolean): VNode => (
    <button type="button" aria-disabled={!isOpen} onClick={() => isOpen && onMove(to)}>
      {label}
    </button>
  );
  return (
    <div class="row spread">
      <span class="quiet" role="status">
        {(offset + 1).toLocaleString()} to {Math.min(offset + PAGE_ROWS, total).toLocaleString()} of{" "}
        {total.toLocaleString()}
      </span>
      <span class="row">
        {step("Previous", offset - PAGE_ROWS, offset > 0)}
        {step("Next", offset + PAGE_ROWS, offset + PAGE_ROWS < total)}
      </span>
    </div>
  );
};

interface TableProps<Row> {
  readonly label: string;
  readonly rows: ReadonlyArray<Row>;
  readonly keyOf: (row: Row, index: number) => string | number;
  /** By their titles. At a phone's width each row is a card, headed by its first cell. */
  readonly columns: Readonly<Record<string, (row: Row) => ComponentChildren>>;
}

/** Shows one page of its rows at a time, however many it is given. */
export const Table = <Row,>({ label, rows, keyOf, columns }: TableProps<Row>): VNode => {
  const [wanted, setOffset] = useState(0);
  const offset = wanted < rows.length ? wanted : 0;
  const cells = Object.entries(columns);
  return (
    <div class="stack tight">
      <table class="table" aria-label={label}>
        <thead>
          <tr>
            {cells.map(([title]) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(offset, offset + PAGE_ROWS).map((row, index) => (
            <tr key={keyOf(row, offset + index)}>
              {cells.map(([title, cell]) => (
                <td key={title} data-label={title}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Pager offset={offset} total={rows.length} onMove={setOffset} />
    </div>
  );
};
