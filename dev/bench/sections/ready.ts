import { timeToReady } from "../app.ts";
import { playbooks } from "../catalogs.ts";
import { alternate } from "../measure.ts";
import { compared, ms, type Row } from "../report.ts";
import { plain } from "../setup.ts";

export async function ready(): Promise<Row[]> {
  const catalog = playbooks(1000);
  const baseline = [plain("gray-matter-bolt")];
  const times = await alternate(
    5,
    () => timeToReady(catalog),
    () => timeToReady(catalog, baseline, "Nothing here"),
  );
  const what = "Ready to serve, 1,000 playbooks, first search answered";
  return [compared(what, "gray-matter loop and bare Bolt", times, ms)];
}
