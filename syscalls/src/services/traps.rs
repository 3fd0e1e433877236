//! The traps that both sides have.

use qvmkit_vm::{Address, Caller, Memory};
use qvmkit_world::{Axes, next_token};

use super::{CvarFlags, Services, math};
use crate::Side;
use crate::error::{HostError, Misuse, Stop};
use crate::text::{clipped, leading_float, lossy};
use crate::traps::{Bytes, ConsoleCall, CvarCall, FileCall, PureCall, Text};

impl Services {
    /// Returns `None` for a trap that is not one of these.
    #[inline(always)]
    pub(crate) fn serve(
        &mut self,
        side: Side,
        number: u32,
        caller: &mut Caller<'_>,
    ) -> Result<Option<i32>, Stop> {
        Ok(Some(if let Some(call) = CvarCall::decode(side, number, caller)? {
            self.serve_cvars(call, caller.memory_mut())?
        } else if let Some(call) = PureCall::decode(side, number, caller)? {
            serve_pure(call, caller.memory_mut())?
        } else if let Some(call) = ConsoleCall::decode(side, number, caller)? {
            self.serve_console(side, call, caller.memory_mut())?
        } else if let Some(call) = FileCall::decode(side, number, caller)? {
            self.serve_files(call, caller.memory_mut())?
        } else {
            return Ok(None);
        }))
    }

    #[inline(always)]
    fn serve_cvars(&mut self, call: CvarCall, memory: &mut Memory) -> Result<i32, Misuse> {
        use CvarCall::*;
        let cvars = &mut self.cvars;
        match call {
            Register(copy, name, default, flags) => {
                let (name, default) = (name.get(memory), default.get(memory));
                cvars.admit(name, default)?;
                let handle = cvars.register(name, default, CvarFlags::from_module(flags));
                copy.map_or(Ok(()), |copy| cvars.attach(handle, memory, copy))?;
            }
            Update(copy) => cvars.update(memory, copy)?,
            Set(name, Some(value)) => {
                cvars.admit(name.get(memory), value.get(memory))?;
                cvars.set(name.get(memory), value.get(memory));
            }
            Set(name, None) | Reset(name) => cvars.restore(name.get(memory)),
            GetInteger(name) => return Ok(cvars.integer(name.get(memory))),
            GetText(name, out) => {
                out.write(memory, cvars.get(name.get(memory)).unwrap_or_default())
            }
            GetFloat(name) => {
                let value = cvars.get(name.get(memory)).map_or(0.0, leading_float);
                return Ok(value.to_bits().cast_signed());
            }
            SetFloat(name, value) => {
                let text =
                    if value.fract() == 0.0 { format!("{value}") } else { format!("{value:.6}") };
                cvars.admit(name.get(memory), text.as_bytes())?;
                cvars.set(name.get(memory), text.as_bytes());
            }
            Create(name, default, flags) => {
                let (name, default) = (name.get(memory), default.get(memory));
                cvars.admit(name, default)?;
                cvars.register(name, default, CvarFlags::from_module(flags));
            }
            GetInfo(flags, out) => out.write(memory, &cvars.info(CvarFlags::from_module(flags))),
        }
        Ok(0)
    }

    #[inline(never)]
    fn serve_console(
        &mut self,
        side: Side,
        call: ConsoleCall,
        memory: &mut Memory,
    ) -> Result<i32, Stop> {
        use ConsoleCall::*;
        let words = &self.words;
        match call {
            Print(text) => self.output.print(text.get(memory)).map_err(HostError::Output)?,
            Error(text) => return Err(module_error(text.get(memory)).into()),
            Milliseconds() => return Ok(self.time.milliseconds()),
            RealTime(out) => {
                let (seconds, fields) = self.time.calendar();
                out.into_iter().for_each(|out| out.write(memory, &fields));
                return Ok(seconds);
            }
            Argc() => return Ok(words.len() as i32),
            Argv(index, out) => out.write(memory, words.get(index as usize)),
            Args(out) => out.write(memory, &words.join_from(1)),
            EntityToken(out) => {
                let token = self.next_entity_token(side);
                out.write(memory, token.unwrap_or_default());
                return Ok(token.is_some().into());
            }
            TestPrintInt(..) | TestPrintFloat(..) => return Err(Misuse::Unserved.into()),
        }
        Ok(0)
    }

    #[inline(never)]
    fn serve_files(&mut self, call: FileCall, memory: &mut Memory) -> Result<i32, Stop> {
        use FileCall::*;
        let Self { files, scripts, .. } = self;
        match call {
            FileOpen(name, None, _) => return files.exists(name.get(memory)),
            FileOpen(name, Some(out), mode) => {
                let (handle, result) = files.open(name.get(memory), mode)?;
                out.write(memory, &handle);
                return Ok(result);
            }
            // Games go on to use a file that failed to open, with its length of -1.
            FileRead(_, _, 0) | FileWrite(_, _, 0) => {}
            FileRead(to, len, handle) => {
                files.read(handle, buffer(memory, to, len)?.get_mut(memory))?
            }
            FileWrite(from, len, handle) => {
                files.write(handle, buffer(memory, from, len)?.get(memory))?
            }
            FileClose(handle) => files.close(handle)?,
            FileSeek(handle, offset, origin) => return Ok(files.seek(handle, offset, origin)?),
            FileList(folder, extension, out) => {
                let extension = Text::or_empty(extension, memory).to_vec();
                let folder = folder.get(memory).to_vec();
                return Ok(files.list(&folder, &extension, out.get_mut(memory)));
            }

            ScriptDefine(text) => return Ok(scripts.define(text.get(memory))?.into()),
            ScriptLoad(name) => return scripts.load(name.get(memory), files),
            ScriptFree(handle) => return Ok(scripts.free(handle)?.into()),
            ScriptToken(handle, out) => return Ok(scripts.read(handle, memory, out)?.into()),
            ScriptPlace(handle, name, line) => {
                return Ok(scripts.place(handle, memory, name, line)?.into());
            }
        }
        Ok(0)
    }

    fn next_entity_token(&mut self, side: Side) -> Option<&[u8]> {
        let text = self.level.map().entity_text();
        let Some((token, rest)) = next_token(&text[self.entity_text_read..]) else {
            // The renderer starts again, so that cgame can make several passes.
            if side == Side::Cgame {
                self.entity_text_read = 0;
            }
            return None;
        };
        self.entity_text_read = text.len() - rest.len();
        Some(token)
    }
}

fn serve_pure(call: PureCall, memory: &mut Memory) -> Result<i32, Misuse> {
    use PureCall::*;
    match call {
        StrnCopy(to, from, len) => return strncpy(memory, to, from, len),
        SnapVector(vector) => vector.write(memory, &math::snap(vector.read(memory))),
        MatrixMultiply(a, b, out) => {
            out.write(memory, &math::multiply(a.read(memory), b.read(memory)))
        }
        Perpendicular(out, direction) => out.write(memory, &math::perpendicular(direction)),
        AngleVectors(angles, forward, right, up) => {
            let axes = Axes::from_angles(angles);
            for (out, axis) in [(forward, axes.forward), (right, axes.right), (up, axes.up)] {
                out.into_iter().for_each(|out| out.write(memory, &axis));
            }
        }
    }
    Ok(0)
}

fn module_error(text: &[u8]) -> HostError {
    const KEPT: usize = 4096;
    HostError::Module(lossy(clipped(text, KEPT)))
}

fn buffer(memory: &Memory, start: Address, len: i32) -> Result<Bytes, Misuse> {
    Bytes::array(memory, start, len, 1).map_err(|bad| Misuse::Argument("buffer", bad))
}

/// The source need not end in a NUL if it has `len` bytes.
fn strncpy(memory: &mut Memory, to: Address, from: Address, len: i32) -> Result<i32, Misuse> {
    let target = Bytes::array(memory, to, len, 1).map_err(|bad| Misuse::Argument("to", bad))?;
    if len > 0 {
        Bytes::new(memory, from, 1).map_err(|bad| Misuse::Argument("from", bad))?;
        let start = from.0 as usize;
        let source = memory.as_bytes()[start..].iter().take(target.len());
        let text: Vec<u8> = source.copied().take_while(|&byte| byte != 0).collect();
        let (copy, padding) = target.get_mut(memory).split_at_mut(text.len());
        copy.copy_from_slice(&text);
        padding.fill(0);
    }
    Ok(to.0 as i32)
}
