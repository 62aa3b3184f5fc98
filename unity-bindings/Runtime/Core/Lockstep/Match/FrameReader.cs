#nullable enable

using System;
using Hawser.Interop;
using static Hawser.Interop.NativeMethods;

namespace Hawser
{
    /// <summary>Turns a frame event's data into a <see cref="Frame"/>, which is valid until the next read.</summary>
    internal sealed class FrameReader
    {
        private readonly HawserInput[] _inputs = new HawserInput[HAWSER_MAX_FRAME_INPUTS];
        private HawserFrame _header;
        private int _inputCount;

        internal ref readonly HawserFrame Header => ref _header;

        internal ReadOnlySpan<HawserInput> Inputs => new ReadOnlySpan<HawserInput>(_inputs, 0, _inputCount);

        internal unsafe Frame Read(ReadOnlySpan<byte> payload)
        {
            uint size = (uint)sizeof(HawserFrame);
            uint count;
            fixed (byte* bytes = payload)
            fixed (HawserFrame* header = &_header)
            fixed (HawserInput* inputs = _inputs)
            {
                NativeError.ThrowIfFailed(
                    hawser_read_frame(bytes, (uint)payload.Length, header, size, inputs, (uint)_inputs.Length, &count));
            }

            _inputCount = (int)count;
            return new Frame(this, payload);
        }
    }
}
