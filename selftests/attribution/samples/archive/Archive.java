// SPDX-License-Identifier: GPL-2.0
import java.nio.ByteBuffer;

/** Archive SECONDS: builds 32 MiB that it never reads, and loops over 8 MiB. */
public class Archive {
	static ByteBuffer archive;

	static ByteBuffer load_archive() {
		return ByteBuffer.allocateDirect(32 << 20);
	}

	static void serve(double seconds) {
		ByteBuffer hot = ByteBuffer.allocateDirect(8 << 20);
		long end = System.nanoTime() + (long)(seconds * 1e9);

		do {
			for (int offset = 0; offset < hot.capacity(); offset += 4096)
				hot.put(offset, (byte)1);
		} while (System.nanoTime() < end);
	}

	public static void main(String[] arguments) {
		archive = load_archive();
		serve(Double.parseDouble(arguments[0]));
	}
}
