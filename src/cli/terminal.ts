import type { Settings } from "../config.ts";
import { readLocalSettings } from "../config.ts";
import type { Findings } from "../recipe/checks/context.ts";
import { findingLine } from "../recipe/checks/findings.ts";
import { openServices, type Services } from "../services.ts";
import { explained } from "../store/settings.ts";

export interface JsonOption {
  json?: boolean;
}

/** A playbook's or a model's text must not steer the terminal. */
const inert = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

export const print = (text: string): void => void process.stdout.write(text && `${inert(text)}\n`);
export const printJson = (data: unknown): void => void process.stdout.write(`${JSON.stringify(data, null, 2)}\n`);
export const say = (text: string): void => void process.stderr.write(text && `${inert(text)}\n`);

export function findingLines({ validationErrors, warnings }: Findings): string[] {
  const lines = (level: string, findings: Findings["warnings"]) =>
    findings.map((finding) => `${level} ${findingLine(finding)}`);
  return [...lines("error", validationErrors), ...lines("warning", warnings)];
}

export async function withServices(work: (services: Services, settings: Settings) => Promise<void>): Promise<void> {
  const settings = readLocalSettings(process.env);
  const services = openServices(settings);
  await explained(settings, work(services, settings)).finally(services.close);
}
