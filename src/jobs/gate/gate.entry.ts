// What a job thread runs for `gate`.

export { gate as default } from './gate.ts'
