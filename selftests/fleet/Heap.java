// SPDX-License-Identifier: GPL-2.0
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/**
 * Keeps 64 MiB of objects that it never reads, and 4 MiB that it reads at each
 * line of input. The line "collect" has it make a full collection.
 */
public final class Heap {
    private static final Object[] IDLE = new Object[1 << 16];
    private static final int[] HOT = new int[1 << 20];

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));

        for (int i = 0; i < IDLE.length; i++) {
            IDLE[i] = new byte[1008];
        }
        System.gc();
        for (String line = ""; line != null; line = input.readLine()) {
            long end = System.nanoTime() + (line.isEmpty() ? 0 : 1_000_000_000L);

            if (line.equals("collect")) {
                System.gc();
            }
            for (int i = 0; System.nanoTime() < end; i = (i + 1024) % HOT.length) {
                HOT[i]++;
            }
            System.out.println("ready");
        }
    }
}
