# Plays the simulator's part in the conversation that its argument names.
while IFS= read -r line <&3; do
    case $line in
    "> "*)
        IFS= read -r heard
        if [ "> $heard" != "$line" ]; then
            echo "error heard '$heard' instead of '$line'"
            exit 1
        fi
        ;;
    "< "*) echo "${line#< }" ;;
    esac
done 3<"$1"
