import { playbooks } from "../catalogs.ts";
import { alternate } from "../measure.ts";
import { atMost, compared, ms, type Row } from "../report.ts";
import { timeToReady } from "../rig.ts";
import { plain } from "../stage.ts";

export async function ready(): Promise<Row[]> {
  const catalog = playbooks(10_000);
  const baseline = [plain("gray-matter-bolt")];
  const times = await alternate(
    5,
    () => timeToReady(catalog),
    () => timeToReady(catalog, baseline, "Nothing here"),
  );
  const what = "Ready to serve, 10,000 playbooks, first search answered";
  return [compared(what, "gray-matter loop and bare Bolt", times, ms, atMost(0.75))];
}
